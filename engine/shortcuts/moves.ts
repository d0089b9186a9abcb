/** In the order in which they are tried. */
export const MOVES = ['drop-steps', 'api-route', 'url-route'] as const;
export type Move = (typeof MOVES)[number];
