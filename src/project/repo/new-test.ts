import { basename, extname, join } from 'node:path';
import type { WatchFiles } from '../../shared/file-cache.ts';
import { statOf } from '../../shared/files.ts';
import { splitLines } from '../../shared/text.ts';
import { changedFiles, type FileVersions, loadFileVersions } from './changed-files.ts';
import { type Checkout, perCheckout } from './checkout.ts';
import { splitInlineTests, supportsInlineTests } from './inline-tests.ts';

const LINE_COMMENT = /^(\/\/|#(?!\[|include\b)|--|;|%|\*)/;
const BLOCK_COMMENT = /^[ \t]*(?:\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|<!--[\s\S]*?-->|=begin[\s\S]*?=end)/gm;
const DOCSTRING = /^[ \t]*[ru]?("""|''')[\s\S]*?\1/gm;

/** Notes and git's own files sit in test folders too, and test nothing. Expected output does. */
const NOT_A_TEST = /(^|\/)\.[^/]+$|\.(md|rst|txt)$/i;
const FIXTURE = /fixture|testdata|snapshot|golden|expected/i;

function codeLines(path: string, text: string): string[] {
  const uncommented = text.replace(BLOCK_COMMENT, '');
  return splitLines(extname(path) === '.py' ? uncommented.replace(DOCSTRING, '') : uncommented)
    .map((line) => line.replace(/\s+(\/\/|#)\s[^'"]*$/, '').replace(/\s+/g, ''))
    .filter((line) => line && !LINE_COMMENT.test(line));
}

function gainsLine({ path, before, after }: FileVersions): boolean {
  const had = new Map<string, number>();
  for (const line of codeLines(path, before)) had.set(line, (had.get(line) ?? 0) + 1);
  return codeLines(path, after).some((line) => {
    const left = had.get(line) ?? 0;
    had.set(line, left - 1);
    return left <= 0;
  });
}

/** A test that has gained a line on the branch, other than a comment or a blank. */
async function findNewTest(checkout: Checkout): Promise<string | undefined> {
  const changed = await changedFiles(checkout);
  const isTest = (path: string) => checkout.classOf(path) === 'test' && (!NOT_A_TEST.test(path) || FIXTURE.test(path));
  const tests = changed.filter(({ path }) => isTest(path));
  // Text that cannot be foreseen gets the benefit of the doubt: the next call sees what was really written.
  const found =
    tests.find(({ path }) => checkout.hasUnknownContent(path)) ?? (await loadFileVersions(tests)).find(gainsLine);
  if (found) return found.path;

  const sources = changed.filter(({ path }) => supportsInlineTests(path) && checkout.classOf(path) === 'source');
  return (await loadFileVersions(sources)).find(({ path, before, after }) =>
    gainsLine({ path, before: splitInlineTests(path, before).tests, after: splitInlineTests(path, after).tests }),
  )?.path;
}

/** Tracked files with its name or its content. Were one deleted, the test would turn out to be only a move. */
async function twinsOf({ worktree: { git, root } }: Checkout, path: string): Promise<string[]> {
  const [blob, entries] = await Promise.all([
    git.text(['hash-object', '--', path]),
    git.fields(['ls-files', '-z', '--stage']),
  ]);
  const name = basename(path);
  const twins = entries.filter(
    (entry) => entry.includes(blob) || entry.endsWith(`/${name}`) || entry.endsWith(`\t${name}`),
  );
  return twins.map((entry) => join(root, entry.slice(entry.indexOf('\t') + 1)));
}

/** One such test is proof enough for as long as it stays as it is, whatever else changes in the worktree. */
async function witness(real: Checkout, watch: WatchFiles): Promise<string | undefined> {
  const path = await findNewTest(real);
  if (!path || !statOf(join(real.worktree.root, path))) return undefined;
  await real.watchPath(watch, path);
  watch(await twinsOf(real, path));
  return path;
}

export const hasNewTest = perCheckout(async (checkout): Promise<boolean> => {
  const known = await checkout.cached('new test', witness);
  return (known !== undefined && !checkout.pending.files.has(known)) || (await findNewTest(checkout)) !== undefined;
});
