// Whether the page asks its visitor to log in.
import { allElements, contains, hasOwnText, isVisible, textOf } from './dom.js';

/** `only`: the form, with nothing but headings and links. `mostly`: a short page. `also`: a page with its own content. */
export type LoginForm = 'only' | 'mostly' | 'also';

const SHORT_PAGE = 600;
const FRAME = 'h1, h2, h3, a, button, label, header, footer, nav, [role="alert"]';

export function loginForm(): LoginForm | undefined {
  const fields = allElements().filter((element) => element.matches('input[type="password"]') && isVisible(element));
  const [field, other] = fields as HTMLInputElement[];
  // Two are for choosing a password, and one that is filled has been dealt with.
  if (!field || other || field.value !== '' || field.autocomplete === 'new-password') return undefined;
  if (textOf(document.body).length > SHORT_PAGE) return 'also';
  const isContent = (element: Element): boolean =>
    hasOwnText(element) &&
    isVisible(element) &&
    !element.closest(FRAME) &&
    !(field.form && contains(field.form, element));
  return allElements().some(isContent) ? 'mostly' : 'only';
}
