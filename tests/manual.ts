// Reads the pages of the manual. A page is named by its path from the repository's root.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './support/environment.ts';

const FENCE = /^```(\w*)\n(.*?)^```/gms;

export const MANUAL = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`);

export const textOf = (page: string): string => readFileSync(join(ROOT, page), 'utf8');

/** The page without its code blocks. */
export const proseOf = (page: string): string => textOf(page).replace(FENCE, '');

export const blocksOf = (page: string) =>
  [...textOf(page).matchAll(FENCE)].map(([, language = '', text = '']) => ({ language, text }));

/** The lines of the page's `sh` blocks. */
export const commandsOf = (page: string): string[] =>
  blocksOf(page).flatMap(({ language, text }) => (language === 'sh' ? text.trim().split('\n') : []));
