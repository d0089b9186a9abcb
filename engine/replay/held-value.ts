// Whether a field holds what was asked for. Masks may add signs and change case, and may not change the value.

const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;

function essence(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** A mask writes 1234.5 as "$1,234.50" or as "1.234,50 €", and only its own language tells which mark is the point. */
function readings(text: string): number[] {
  const [, before = '', figure = '', after = ''] = /^(\D*)(\d(?:[\d.,'’\s]*\d)?)(\D*)$/.exec(text.trim()) ?? [];
  const sign = /[-−]/.test(before) || (before.includes('(') && after.includes(')')) ? -1 : 1;
  return ['.', ','].flatMap((point) => {
    const [whole = '', fraction = '0', ...more] = figure.split(point);
    const isGrouped = /^(\d+|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(whole) && /^\d+$/.test(fraction);
    return isGrouped && more.length === 0 ? [sign * Number(`${whole.replace(/\D/g, '')}.${fraction}`)] : [];
  });
}

export function holdsValue(actual: string, wanted: string): boolean {
  const [is, should] = [actual.trim(), wanted.trim()];
  if (is === should || essence(should) === '') return is === should;
  // Digits in groups, such as a card or telephone number, are no amount.
  const isAmount = readings(is).length > 0 && readings(should).length > 0 && !/^0\d|\d{16}/.test(should);
  if (isAmount)
    return (PLAIN_NUMBER.test(should) ? [Number(should)] : readings(should)).some((value) =>
      readings(is).includes(value),
    );
  if (PLAIN_NUMBER.test(should) && /[-.]/.test(should)) return false;
  if (essence(is) === essence(should)) return true;
  // A country code that the mask puts in front, or a date whose parts it fills out with zeros.
  if (is.startsWith('+') && essence(is).endsWith(essence(should))) return true;
  const parts = (text: string): string =>
    text
      .split(/[^\p{L}\p{N}]+/u)
      .map((part) => part.replace(/^0+(?=\d)/, ''))
      .join();
  return /^\d+\D\d+/.test(should) && parts(is) === parts(should);
}

/** Whether the text that a widget draws around its field has the value in it. */
export function showsValue(text: string, wanted: string): boolean {
  return essence(wanted) !== '' && essence(text).includes(essence(wanted));
}
