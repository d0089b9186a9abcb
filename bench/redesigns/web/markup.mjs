// What a site's look decides about any piece of its HTML: wording, ids, classes, field names and wrappers.
import { figure, words } from '../sites/parts.mjs';

const SIGNS = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
export const safe = (text) => String(text).replace(/[&<>"]/g, (sign) => SIGNS[sign]);

export function markupOf({ look, language }) {
  const scrambled = (prefix, name) => `${prefix}${figure(look.salt, prefix, name).toString(36)}`;
  const style = (name) => (look.salt ? scrambled('css-', name) : name);
  const say = (wording) => safe(wording[language] ?? wording.text);
  return {
    look,
    style,
    say,
    phrase: (source) => say(words(source)),
    id: (name) => (look.salt ? scrambled('r', name) : name),
    fieldName: (key) => (look.newFieldNames ? scrambled('f', key) : key),
    wrap: (html) => `<div class="${style('box')}">`.repeat(look.depth) + html + '</div>'.repeat(look.depth),
  };
}
