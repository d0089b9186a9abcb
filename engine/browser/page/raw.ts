// What is read from the page, before it is given its type.

/** The text of a number, with the languages in which it may be written. */
export type Written = { text: string; languages: string[] };
export type Raw = string | null | Written | Raw[] | { [key: string]: Raw };

export interface Item {
  element: Element;
  raw: Raw;
}
