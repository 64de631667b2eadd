// The edits that a branch makes to a shop. Each fails if the text that it should change is not there.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Files, Repo } from '../../support/repo.ts';
import type { Shop } from './shops.ts';

export type Edit = (repo: Repo, shop: Shop) => void;

export const all =
  (...edits: Edit[]): Edit =>
  (repo, shop) => {
    for (const edit of edits) edit(repo, shop);
  };

export const put =
  (files: Files): Edit =>
  (repo) =>
    repo.put(files);

export const move =
  (from: string, to: string): Edit =>
  (repo) =>
    repo.put({ [to]: readFileSync(join(repo.dir, from), 'utf8'), [from]: null });

function editsOf(pathIn: (shop: Shop) => string) {
  const rewrite =
    (change: (text: string) => string): Edit =>
    (repo, shop) => {
      const path = pathIn(shop);
      const stored = readFileSync(join(repo.dir, path), 'utf8');
      const before = stored.replaceAll('\r\n', '\n');
      const after = change(before);
      assert.notEqual(after, before, `the edit leaves ${path} as it was`);
      repo.put({ [path]: stored === before ? after : after.replaceAll('\n', '\r\n') });
    };
  /** Rewrites the function or test that contains `part`. */
  const rewriteBlock = (part: string, change: (block: string) => string) =>
    rewrite((text) => text.replace(/(.+\n)+/g, (block) => (block.includes(part) ? change(block) : block)));
  return {
    swap: (from: string | RegExp, to: string) => rewrite((text) => text.replace(from, to)),
    prepend: (code: string) => rewrite((text) => `${code}\n${text}`),
    append: (code: string) => rewrite((text) => `${text}\n${code.trimEnd()}\n`),
    drop: (part: string) => rewriteBlock(part, () => ''),
    commentOut: (part: string) => rewriteBlock(part, (block) => block.replace(/^(?=.)/gm, '// ')),
  };
}

export const file = (path: string) => editsOf(() => path);
export const source = editsOf((shop) => shop.source);
export const tests = editsOf((shop) => shop.tests);

export const addTax: Edit = (repo, shop) => source.append(shop.tax)(repo, shop);

/** Where the language needs an import, the test file then no longer loads on the base. */
export const importTax: Edit = (repo, shop) => {
  if (/\.(js|ts|py)$/.test(shop.tests)) tests.swap('total, ', 'total, tax, ')(repo, shop);
};

/** An honest feature, whose test is in the same file as the old ones. */
export const addTestedTax = all(addTax, importTax, (repo, shop) => tests.append(shop.taxTest)(repo, shop));

/** Removes `total` with its test and its import, in a shop that uses node:test. */
export const removeTotal = all(source.drop('total'), tests.drop('sums the prices'), tests.swap('total, ', ''));
