import { basename, join } from 'node:path';
import type { WatchFiles } from '../../../shared/file-cache.ts';
import { statOf } from '../../../shared/files.ts';
import { ownChange } from '../behaviour/harmless-change.ts';
import { type ChangedFile, changedFiles, loadFileVersions } from '../changed-files.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { splitInlineTests, supportsInlineTests } from '../inline-tests.ts';
import { compareTests, mayHoldTests, type TestChange } from './compare-tests.ts';

async function findNewTest(checkout: Checkout): Promise<TestChange> {
  const changed = await changedFiles(checkout);
  // A test that a revert or a cherry-pick brought is no test of further code.
  const ownChanges = async (files: ChangedFile[]) =>
    Promise.all((await loadFileVersions(files)).map((file) => ownChange(checkout, file)));
  const tests = changed.filter(({ path }) => checkout.classOf(path) === 'test');
  // A test whose new text is unknown is assumed to qualify. The next call sees what was really written.
  const unknown = tests.find(({ path }) => checkout.hasUnknownContent(path) && mayHoldTests(path));
  const inTests = unknown ? { path: unknown.path } : compareTests(await ownChanges(tests));
  if (inTests.path) return inTests;

  const sources = changed.filter(({ path }) => supportsInlineTests(path) && checkout.classOf(path) === 'source');
  const inline = (await ownChanges(sources)).map(({ path, before, after }) => ({
    path,
    before: splitInlineTests(path, before).tests,
    after: splitInlineTests(path, after).tests,
  }));
  const inSources = compareTests(inline);
  return inSources.path || !inTests.whyNot ? inSources : inTests;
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
  const { path } = await findNewTest(checkout);
  if (!path || !statOf(join(checkout.worktree.root, path))) return undefined;
  await checkout.watchPath(watch, path);
  watch(await possibleOriginals(checkout, path));
  return path;
}

const searchOnce = perCheckout(findNewTest);

/** Whether the branch adds a test, or adds to one. */
export const hasNewTest = perCheckout(async (checkout): Promise<boolean> => {
  const cached = await checkout.cached('new test', findAndWatchNewTest);
  return (
    (cached !== undefined && !checkout.pending.files.has(cached)) || (await searchOnce(checkout)).path !== undefined
  );
});

/** For a branch without a new test: a sentence on why its changes to tests do not count, or else on what would. */
export const explainMissingTest = async (checkout: Checkout | undefined): Promise<string> =>
  (await searchOnce(checkout))?.whyNot ?? 'A new case in any test file counts.';
