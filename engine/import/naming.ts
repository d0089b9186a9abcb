// Names for inputs, secrets and steps, from the words of their elements.

import { basename } from 'node:path';
import { lastCompound } from '../skill/credentials.js';
import { locatorTexts } from '../skill/locator.js';
import type { Target } from '../skill/target.js';

const MAX_WORDS = 4;

/** Drops icon-font characters and those with no width, as the browser layer does when it compares names. */
export function tidyText(text: string): string {
  return text
    .replace(/[\u200b-\u200f\u2060\ufeff\u00ad\ue000-\uf8ff]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Words that can be part of a name in code: "Café (cm)" gives cafe and cm. */
export function asciiWords(text: string): string[] {
  const split = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2');
  return split.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}

function selectorWords({ css = '' }: Target): string | undefined {
  const own = lastCompound(css);
  const named = /\[(?:name|id|aria-label|placeholder)=["']?([^\]"']+)/.exec(own) ?? /[#.]((?:\\.|[\w-])+)/.exec(own);
  return named?.[1]?.replace(/[^\s_-]*\d[^\s_-]*/g, '');
}

/** The words that a person would call the element by. They may be none. */
export function elementWords(ways: Target[]): string[] {
  const sources = [
    ...ways.map(
      ({ name, label, placeholder, beside, text, hasText }) =>
        name ?? label ?? placeholder ?? beside ?? text ?? hasText,
    ),
    ...ways.map(({ testId }) => testId),
    ...ways.map(selectorWords),
    ...ways.flatMap(({ locator }) => (locator ? locatorTexts(locator) : [])),
  ];
  const words = sources.map((source) => asciiWords(source?.replace(/\{\{.*?\}\}|\(.*?\)/g, ' ') ?? ''));
  return words.find((found) => found.some((word) => /^[a-z]/.test(word)))?.slice(0, MAX_WORDS) ?? [];
}

export function camelCase(words: string[]): string {
  return words.map((word, index) => (index === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1))).join('');
}

/** `name`, or else the first of name2, name3… that is free. */
export function freeName(name: string, isTaken: (candidate: string) => boolean, joint = ''): string {
  let candidate = name;
  for (let count = 2; isTaken(candidate); count++) candidate = `${name}${joint}${count}`;
  return candidate;
}

/** The skill that a file or folder is imported as, when nobody names it. */
export function skillNameFrom(path: string): string {
  const stem = basename(path).replace(/(\.(spec|test|replay))?\.\w+$/, '');
  return asciiWords(stem).join('-').slice(0, 60).replace(/-$/, '') || 'skill';
}
