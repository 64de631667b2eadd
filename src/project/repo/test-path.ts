import { posix } from 'node:path';
import type { Checkout } from './checkout.ts';

/** A file's name without folders or extensions. */
export const fileStem = (path: string): string => posix.basename(path).replace(/(?<=.)\..*/, '');

type Convention = (file: { dir: string; stem: string; ext: string }) => string;

const CONVENTIONS: [RegExp, Convention][] = [
  [/^\.([cm]?[jt]sx?)$/, ({ stem, ext }) => `tests/${stem}.test${ext}`],
  [/^\.(vue|svelte|astro)$/, ({ stem }) => `tests/${stem}.test.js`],
  [/^\.(py[ix]?|ipynb)$/, ({ stem }) => `tests/test_${stem}.py`],
  [/^\.go$/, ({ dir, stem }) => posix.join(dir, `${stem}_test.go`)],
  [/^\.rb$/, ({ stem }) => `spec/${stem}_spec.rb`],
  [
    /^\.(java|kt|scala|groovy)$/,
    ({ dir, stem, ext }) => posix.join(dir.replace('src/main', 'src/test'), `${stem}Test${ext}`),
  ],
  [/^\.(cs|fs|swift|php)$/, ({ stem, ext }) => `tests/${stem}Tests${ext}`],
  [/^\.(exs?)$/, ({ stem }) => `test/${stem}_test.exs`],
];

/** Where a source file's ecosystem would keep its test. */
export async function testPathFor(_checkout: Checkout | undefined, source: string): Promise<string> {
  const file = { dir: posix.dirname(source), stem: fileStem(source), ext: posix.extname(source).toLowerCase() };
  return CONVENTIONS.find(([extension]) => extension.test(file.ext))?.[1](file) ?? `tests/${file.stem}_test${file.ext}`;
}
