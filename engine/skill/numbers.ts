// Numbers as pages write them.

/** Reads "1,234.50", "1.234,50" and "1 234" alike. */
export function parseNumber(text: string): number | undefined {
  const [, sign, digits] = /([-−]?)[^\d\s-]{0,3}\s?(\d(?:[\d.,'\u00a0\u202f]|\s(?=\d{3}\b))*)/.exec(text) ?? [];
  if (!digits) return undefined;
  const bare = digits.replace(/['\s]/g, '').replace(/[.,]$/, '');
  const marks = bare.match(/[.,]/g) ?? [];
  const last = marks.at(-1);
  const groupsOnly = marks.length > 1 ? marks[0] === last : last === ',' && /^[1-9]\d{0,2},\d{3}$/.test(bare);
  const point = last && !groupsOnly ? bare.lastIndexOf(last) : bare.length;
  return Number(`${sign ? '-' : ''}${bare.slice(0, point).replace(/\D/g, '')}.${bare.slice(point + 1)}`);
}
