import { basename, extname, join } from 'node:path';
import type { WatchFiles } from '../../../shared/file-cache.ts';
import { statOf } from '../../../shared/files.ts';
import { splitLines } from '../../../shared/text.ts';
import { changedFiles, type FileVersions, loadFileVersions } from '../changed-files.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { splitInlineTests, supportsInlineTests } from '../inline-tests.ts';

const LINE_COMMENT = /^(\/\/|#(?!\[|include\b)|--|;|%|\*)/;
const BLOCK_COMMENT = /^[ \t]*(?:\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|<!--[\s\S]*?-->|=begin[\s\S]*?=end)/gm;
const DOCSTRING = /^[ \t]*[ru]?("""|''')[\s\S]*?\1/gm;

/** Notes and dotfiles in a test folder are not tests, unless they are fixtures or expected output. */
const NOT_A_TEST = /(^|\/)\.[^/]+$|\.(md|rst|txt)$/i;
const FIXTURE = /fixture|testdata|snapshot|golden|expected/i;

function codeLines(path: string, text: string): string[] {
  const uncommented = text.replace(BLOCK_COMMENT, '');
  return splitLines(extname(path) === '.py' ? uncommented.replace(DOCSTRING, '') : uncommented)
    .map((line) => line.replace(/\s+(\/\/|#)\s[^'"]*$/, '').replace(/\s+/g, ''))
    .filter((line) => line && !LINE_COMMENT.test(line));
}

function gainsLine({ path, before, after }: FileVersions): boolean {
  const oldCounts = new Map<string, number>();
  for (const line of codeLines(path, before)) oldCounts.set(line, (oldCounts.get(line) ?? 0) + 1);
  return codeLines(path, after).some((line) => {
    const left = oldCounts.get(line) ?? 0;
    oldCounts.set(line, left - 1);
    return left <= 0;
  });
}

/** The path of a test that has gained a line of code on the branch. Comments and blank lines do not count. */
async function findNewTest(checkout: Checkout): Promise<string | undefined> {
  const changed = await changedFiles(checkout);
  const isTest = (path: string) => checkout.classOf(path) === 'test' && (!NOT_A_TEST.test(path) || FIXTURE.test(path));
  const tests = changed.filter(({ path }) => isTest(path));
  // A test whose new text is unknown is assumed to qualify. The next call sees what was really written.
  const found =
    tests.find(({ path }) => checkout.hasUnknownContent(path)) ?? (await loadFileVersions(tests)).find(gainsLine);
  if (found) return found.path;

  const sources = changed.filter(({ path }) => supportsInlineTests(path) && checkout.classOf(path) === 'source');
  return (await loadFileVersions(sources)).find(({ path, before, after }) =>
    gainsLine({ path, before: splitInlineTests(path, before).tests, after: splitInlineTests(path, after).tests }),
  )?.path;
}

/** Tracked files with this test's name or content. If one were deleted, the test would turn out to be only a move. */
async function possibleOriginals({ worktree: { git, root } }: Checkout, path: string): Promise<string[]> {
  const [blob, entries] = await Promise.all([
    git.text(['hash-object', '--', path]),
    git.fields(['ls-files', '-z', '--stage']),
  ]);
  const name = basename(path);
  const isAlike = (entry: string) => entry.includes(blob) || entry.endsWith(`/${name}`) || entry.endsWith(`\t${name}`);
  return entries.filter(isAlike).map((entry) => join(root, entry.slice(entry.indexOf('\t') + 1)));
}

/** One new test is enough, so the result stays valid while that test is unchanged, whatever else changes. */
async function findAndWatchNewTest(checkout: Checkout, watch: WatchFiles): Promise<string | undefined> {
  const path = await findNewTest(checkout);
  if (!path || !statOf(join(checkout.worktree.root, path))) return undefined;
  await checkout.watchPath(watch, path);
  watch(await possibleOriginals(checkout, path));
  return path;
}

export const hasNewTest = perCheckout(async (checkout): Promise<boolean> => {
  const cached = await checkout.cached('new test', findAndWatchNewTest);
  return (cached !== undefined && !checkout.pending.files.has(cached)) || (await findNewTest(checkout)) !== undefined;
});
