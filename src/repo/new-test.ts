import { extname } from 'node:path';
import { linesOf } from '../base/text.ts';
import { type Revision, revisionsOf } from './changed-files.ts';
import type { Checkout } from './checkout.ts';
import { mayHoldTests, splitInlineTests } from './inline-tests.ts';

const LINE_COMMENT = /^(\/\/|#(?!\[|include\b)|--|;|%|\*)/;
const BLOCK_COMMENT = /^[ \t]*(?:\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|<!--[\s\S]*?-->|=begin[\s\S]*?=end)/gm;
const DOCSTRING = /^[ \t]*[ru]?("""|''')[\s\S]*?\1/gm;

/** Notes and git's own files sit in test folders too, and test nothing. Expected output does. */
const NOT_A_TEST = /(^|\/)\.[^/]+$|\.(md|rst|txt)$/i;
const FIXTURE = /fixture|testdata|snapshot|golden|expected/i;

function codeLines(path: string, text: string): string[] {
  const uncommented = text.replace(BLOCK_COMMENT, '');
  return linesOf(extname(path) === '.py' ? uncommented.replace(DOCSTRING, '') : uncommented)
    .map((line) => line.replace(/\s+(\/\/|#)\s[^'"]*$/, '').replace(/\s+/g, ''))
    .filter((line) => line && !LINE_COMMENT.test(line));
}

function gainsLine({ path, before, after }: Revision): boolean {
  const had = new Map<string, number>();
  for (const line of codeLines(path, before)) had.set(line, (had.get(line) ?? 0) + 1);
  return codeLines(path, after).some((line) => {
    const left = had.get(line) ?? 0;
    had.set(line, left - 1);
    return left <= 0;
  });
}

/** Some test has gained a line on the branch, other than a comment or a blank. */
export async function hasNewTest(checkout: Checkout): Promise<boolean> {
  const changed = await checkout.changedFiles();
  const isTest = (path: string) => checkout.classOf(path) === 'test' && (!NOT_A_TEST.test(path) || FIXTURE.test(path));
  const tests = changed.filter(({ path }) => isTest(path));
  // Text that cannot be foreseen gets the benefit of the doubt: the next call sees what was really written.
  if (tests.some(({ path }) => checkout.isUnknown(path))) return true;
  if ((await revisionsOf(tests)).some(gainsLine)) return true;

  const sources = changed.filter(({ path }) => mayHoldTests(path) && checkout.classOf(path) === 'source');
  return (await revisionsOf(sources)).some(({ path, before, after }) =>
    gainsLine({ path, before: splitInlineTests(path, before).tests, after: splitInlineTests(path, after).tests }),
  );
}
