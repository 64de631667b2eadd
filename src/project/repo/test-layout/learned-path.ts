// Where a source file's test belongs, going by the tests that the project already has.

import { posix } from 'node:path';
import { getOrCompute } from '../../../shared/lazy.ts';
import { type Layout, likeness } from './layout.ts';
import { isEntryFile, type NamedFile, nameKey, segments, sharedDepth } from './test-names.ts';

interface Pair {
  test: NamedFile;
  source: NamedFile;
}

const isUnder = (dir: string, parent: string) => sharedDepth(dir, parent) === segments(parent).length;
const below = (dir: string, parent: string) => segments(dir).slice(segments(parent).length);

/** The value with the greatest total weight. The first wins a tie. */
function elect<T>(votes: (readonly [value: T, weight: number])[]): T | undefined {
  const totals = new Map<T, number>();
  for (const [value, weight] of votes) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** The folders where a test for a file in `dir` would be, under each layout that explains the pair. */
function foldersLike({ test, source }: Pair, dir: string): string[] {
  if (test.dir === source.dir) return [dir];
  const [from, to] = [segments(source.dir), segments(test.dir)];
  const shared = sharedDepth(source.dir, test.dir);
  const flat = isUnder(dir, posix.join(...from.slice(0, shared))) ? [test.dir] : [];
  const inSubfolder = shared === from.length ? [posix.join(dir, ...to.slice(shared))] : [];
  while (from.length && from.at(-1) === to.at(-1)) [from, to].map((names) => names.pop());
  const root = posix.join(...from);
  const mirrored = isUnder(dir, root) ? [posix.join(...to, ...below(dir, root))] : [];
  // A test in a mirrored subfolder speaks against one flat folder.
  const isMirror = mirrored.length > 0 && root !== source.dir;
  return [...new Set([...(isMirror ? [] : flat), ...inSubfolder, ...mirrored])];
}

/** The same pair, as it would be in the source's own package. */
function movedHome(layout: Layout, { test, source }: Pair): Pair[] {
  const theirs = layout.packageOf(source.dir);
  const move = (file: NamedFile) => ({ ...file, dir: posix.join(layout.home, ...below(file.dir, theirs)) });
  return layout.packageOf(test.dir) === theirs ? [{ test: move(test), source: move(source) }] : [];
}

function chooseFolder(layout: Layout, pairs: Pair[], tests: NamedFile[]): string | undefined {
  const { dir } = layout.source;
  const existing = new Set(layout.tests.map((test) => test.dir));
  const inside = ['__tests__', 'tests', 'test'].map((name) => posix.join(dir, name)).find((it) => existing.has(it));
  if (inside && dir !== layout.home) return inside;
  const votes = pairs.flatMap((pair) => {
    // Each step nearer counts for several pairs further away.
    const weight = 4 ** (sharedDepth(pair.source.dir, dir) + (pair.source.dir === dir ? 2 : 0));
    return foldersLike(pair, dir).map((folder) => [folder, existing.has(folder) ? weight * 1.01 : weight] as const);
  });
  return elect(votes) ?? elect(tests.map((test) => [test.dir, 2 ** -segments(test.dir).length]));
}

function nameLike(source: NamedFile, folder: string, tests: NamedFile[]): string {
  const byFolder = new Map<string, number>();
  const weigh = ({ dir }: NamedFile) =>
    getOrCompute(byFolder, dir, () => 4 ** (sharedDepth(dir, folder) + (dir === folder ? 2 : 0)));
  const pattern = elect(tests.map((test) => [`${test.prefix}/${test.suffix}`, weigh(test)])) ?? '/';
  // JSX needs its own extension, but a runner may be set to collect only those that are in use.
  const weighExtension = (test: NamedFile) => weigh(test) * (test.ext === source.ext ? 20 : 1);
  const ext = elect(tests.map((test) => [test.ext, weighExtension(test)]));
  const [prefix, suffix] = pattern.split('/');
  return `${prefix}${subjectOf(source, folder, tests)}${suffix}${ext}`;
}

/** What a test in `folder` calls the source. */
export function subjectOf(source: NamedFile, folder: string, tests: NamedFile[] = []): string {
  const parent = posix.basename(source.dir);
  const keepsName = source.subject !== '__init__' && (isUnder(folder, source.dir) || tests.some(isEntryFile));
  const isNamedByFolder = isEntryFile(source) && !keepsName && !/^(\.|src|lib)$/.test(parent);
  const subject = isNamedByFolder ? parent : source.subject;
  return source.ext.startsWith('.py') ? subject.replace(/^_+|_+$/g, '').replace(/[-. ]/g, '_') : subject;
}

/** A test that is named after no source file, and covers a whole folder or package: `tests.py`, or `test/shop.test.ts`. */
async function generalTest(layout: Layout, own: NamedFile[]): Promise<NamedFile | undefined> {
  const { source, home, checkout } = layout;
  const unpaired = own.filter((test) => !layout.sourceOf(test));
  const isOnly = own.length === 1;
  const coversSource = ({ dir }: NamedFile) =>
    /^(py|rs)$/.test(layout.family) ? [home, source.dir].includes(dir) : dir === source.dir && isEntryFile(source);
  const bare = unpaired.find((test) => !test.subject && (isOnly || coversSource(test)));
  if (bare) return bare;
  const manifest = await layout.readConfig(/^(package\.json|pyproject\.toml|Cargo\.toml)$/);
  // A script that names the only test file would not run a second one.
  const [only] = own;
  if (isOnly && only && manifest.includes(below(only.path, home).join('/'))) return only;
  const declared = /\bname"?\s*[:=]\s*["'](?:@[^/]+\/)?([^"']+)/.exec(manifest)?.[1] ?? '';
  const names = [declared, posix.basename(posix.join(checkout.worktree.root, home))].map(nameKey);
  const isMain = isEntryFile(source) && below(source.dir, home).length <= 1;
  const named = unpaired.find(({ subject }) => names.includes(nameKey(subject)));
  return isOnly || isMain ? (named ?? (isOnly && isMain ? unpaired[0] : undefined)) : undefined;
}

/** The test file that already covers the source. */
export async function existingTest(layout: Layout): Promise<string | undefined> {
  const { source, tests, home } = layout;
  const own = tests.filter(({ dir }) => layout.packageOf(dir) === home);
  const named = tests.filter((test) => layout.sourceOf(test) === source);
  named.sort((a, b) => likeness(b, source) - likeness(a, source));
  return (named[0] ?? (await generalTest(layout, own)))?.path;
}

/** A new test file, placed and named like those of the source's package. With `borrow`, like those of other packages. */
export function pathLikeOthers(layout: Layout, { borrow = false } = {}): string | undefined {
  const { source, home } = layout;
  const isHome = ({ dir }: NamedFile) => layout.packageOf(dir) === home;
  const tests = layout.tests.filter(({ subject }) => subject);
  // Where each folder has an `index.ts` and a `test.ts`, a new folder gets the same.
  const bare = layout.tests.filter((test) => !test.subject && isHome(test));
  if (bare[0] && bare.length > Math.max(1, tests.length)) return posix.join(source.dir, posix.basename(bare[0].path));
  const all = tests.flatMap((test) => [layout.sourceOf(test) ?? []].flat().map((file) => ({ test, source: file })));
  const pairs = borrow ? all.flatMap((pair) => movedHome(layout, pair)) : all.filter((pair) => isHome(pair.source));
  const above = tests.filter(({ dir }) => layout.packageOf(dir) === layout.packageOf(posix.dirname(home)));
  const fallback = borrow ? (layout.family === 'py' ? above : []) : tests.filter(isHome);
  const folder = chooseFolder(layout, pairs, fallback);
  const models = borrow ? tests : [...new Set([...fallback, ...pairs.map(({ test }) => test)])];
  return folder && posix.join(folder, nameLike(source, folder, models));
}
