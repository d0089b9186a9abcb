// Finds secrets in text, in the forms that pages, URLs, JSON and headers give them.
import { escapeRegExp } from '../skill/placeholders.js';

/** Anything shorter occurs by chance, so it is masked only where it stands as a word, and not in base64 or hex. */
const MIN_DISTINCTIVE_LENGTH = 4;
/** A key of some thousand characters would overflow the compiler of regular expressions, so it is found in parts. */
const MAX_PART_LENGTH = 120;
const MIN_CUT_LENGTH = 6;
const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

/** Encoders disagree on which characters they escape, so each character may be in any of its forms. */
function anyFormOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const forms = [
    Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'),
    character
      .split('')
      .map((unit) => `\\\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
    `&#0*${code};`,
    `&#x0*${code.toString(16)};`,
  ];
  if (ENTITIES[character]) forms.push(`&${ENTITIES[character]};`);
  if (character === ' ') forms.push('\\+', '%2B');
  if (code < 32) forms.push(escapeRegExp(JSON.stringify(character).slice(1, -1)));
  const backslashes = /[\p{L}\p{N}]/u.test(character) ? '' : '\\\\{0,3}';
  return `(?:${[...forms, backslashes + escapeRegExp(character)].join('|')})`;
}

/** Inside a longer text, such as "user:password", a value's base64 depends on where it starts, in one of three ways. */
function base64Forms(bytes: Buffer): string[] {
  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6)),
  );
  return [bytes.toString('base64'), ...inside].map((form) =>
    form.replace(/[+/]/g, (sign) => (sign === '+' ? '(?:[+-]|%2B)' : '(?:[/_]|%2F)')),
  );
}

function patternOf(value: string): RegExp {
  const spelled = [...value].map(anyFormOf).join('');
  if (value.length < MIN_DISTINCTIVE_LENGTH) return new RegExp(`(?<![\\p{L}\\p{N}])${spelled}(?![\\p{L}\\p{N}])`, 'gu');
  const bytes = Buffer.from(value);
  return new RegExp([spelled, ...base64Forms(bytes), bytes.toString('hex')].join('|'), 'giu');
}

/** Parts of nearly equal length, so that none is short enough to occur by chance. */
function partsOf(value: string): string[] {
  const characters = [...value];
  const count = Math.ceil(characters.length / MAX_PART_LENGTH);
  const edge = (part: number): number => Math.round((part * characters.length) / count);
  return Array.from({ length: count }, (_, part) => characters.slice(edge(part), edge(part + 1)).join(''));
}

interface Span {
  start: number;
  end: number;
}

function matchesOf(pattern: RegExp, text: string): Span[] {
  return [...text.matchAll(pattern)].map((match) => ({ start: match.index, end: match.index + match[0].length }));
}

/** Where the text shows the start of a value, and then an ellipsis. */
function cutShort(value: string, text: string): Span[] {
  const spans: Span[] = [];
  const opening = value.slice(0, MIN_CUT_LENGTH);
  for (let start = text.indexOf(opening); start >= 0; start = text.indexOf(opening, start + 1)) {
    let length = opening.length;
    while (length < value.length && text[start + length] === value[length]) length++;
    if (length >= MIN_CUT_LENGTH && /^(?:…|\.\.\.)/.test(text.slice(start + length, start + length + 3))) {
      spans.push({ start, end: start + length });
    }
  }
  return spans;
}

export class Masker {
  private readonly secrets = new Map<string, { name: string; patterns: RegExp[] }>();
  /** A mask or a placeholder names a secret, and stays as it is even if the password is "secret". */
  private readonly mentions = new Set<string>();

  get isEmpty(): boolean {
    return this.secrets.size === 0;
  }

  add(name: string, value: string): void {
    this.mentions.add(`[secret:${name}]`).add(`{{secrets.${name}}}`);
    // A page shows a value without the spaces around it.
    const shown = value.trim();
    if (shown !== '' && !this.secrets.has(shown))
      this.secrets.set(shown, { name, patterns: partsOf(shown).map(patternOf) });
  }

  /** Finds every secret before it replaces any, so one that overlaps or begins another leaves no remainder. */
  mask(text: string): string {
    const found = [...this.secrets].flatMap(([value, { name, patterns }]) =>
      [...patterns.flatMap((pattern) => matchesOf(pattern, text)), ...cutShort(value, text)].map((span) => ({
        name,
        ...span,
      })),
    );
    if (found.length === 0) return text;
    const kept = matchesOf(new RegExp([...this.mentions].map(escapeRegExp).join('|'), 'g'), text);
    let masked = '';
    let last = { name: '', end: 0 };
    for (const { name, start, end } of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (kept.some((mention) => mention.start <= start && end <= mention.end)) continue;
      const continues = start < last.end || (start === last.end && name === last.name);
      if (!continues) masked += `${text.slice(last.end, start)}[secret:${name}]`;
      last = { name, end: Math.max(last.end, end) };
    }
    return masked + text.slice(last.end);
  }
}
