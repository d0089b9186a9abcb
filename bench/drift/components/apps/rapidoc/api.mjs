export const handle = ({ path }) => ({ status: 200, body: path[2] ? { state: 'Out for delivery' } : { code: path[1], kg: 4 } });
