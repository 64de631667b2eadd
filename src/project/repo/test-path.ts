import { posix } from 'node:path';
import { write } from '../../shared/problem.ts';
import type { Checkout } from './checkout.ts';
import { splitInlineTests, supportsInlineTests } from './inline-tests.ts';
import { configuredPath, defaultPath } from './test-layout/first-path.ts';
import { type Layout, readLayout } from './test-layout/layout.ts';
import { existingTest, pathLikeOthers } from './test-layout/learned-path.ts';
import { sharedDepth, sourceFile } from './test-layout/test-names.ts';

/** A file's name without folders or extensions. */
export const fileStem = (path: string): string => posix.basename(path).replace(/(?<=.)\..*/, '');

const MAX_NEIGHBOURS = 20;

async function hasInlineTests(checkout: Checkout, path: string): Promise<boolean> {
  return supportsInlineTests(path) && splitInlineTests(path, (await checkout.read(path)) ?? '').tests !== '';
}

/** A test under `tests/` reaches only what a library exports, so it suits only a crate that is already tested that way. */
async function rustPath(layout: Layout): Promise<string> {
  const { checkout, source, sources, home } = layout;
  const inCrate = sources.filter(({ dir }) => layout.packageOf(dir) === home);
  const neighbours = inCrate
    .sort((a, b) => sharedDepth(b.dir, source.dir) - sharedDepth(a.dir, source.dir))
    .slice(0, MAX_NEIGHBOURS);
  const inline = (await Promise.all(neighbours.map(({ path }) => hasInlineTests(checkout, path)))).filter(Boolean);
  // Cargo compiles a file in any other folder only once a `mod` line names it.
  const outside = layout.tests.filter(({ dir }) => dir === posix.join(home, 'tests'));
  const listsTests = /^\s*autotests\s*=\s*false/m.test(await layout.readConfig(/^Cargo\.toml$/));
  if (listsTests || outside.length <= inline.length) return source.path;
  return posix.join(home, 'tests', posix.basename(pathLikeOthers(layout) ?? defaultPath(source)));
}

/**
 * The file to put a test of `source` in: its existing test file, or a new one that follows the project's folders and
 * names. That may be `source` itself, where tests are inline. It lists the whole project, so call it only for a refusal.
 */
export async function testPathFor(checkout: Checkout | undefined, source: string): Promise<string> {
  if (!checkout || source.endsWith('.go')) return defaultPath(sourceFile(source));
  if (/\.(zig|d)$/.test(source) || (await hasInlineTests(checkout, source))) return source;
  const layout = await readLayout(checkout, source);
  const existing = await existingTest(layout);
  if (existing) return existing;
  if (layout.family === 'rs') return rustPath(layout);
  const path = pathLikeOthers(layout) ?? (await configuredPath(layout)) ?? pathLikeOthers(layout, { borrow: true });
  // A path that test-first would not take for a test is no way through.
  return path && checkout.classOf(path) === 'test' ? path : defaultPath(layout.source, layout.home);
}

/** "Write" would invite an agent to overwrite a test file that is already there. */
export async function adviceToAddTest(checkout: Checkout, source: string, what: string): Promise<string> {
  const path = await testPathFor(checkout, source);
  return (await checkout.read(path)) ? `extend \`${path}\` with ${what}` : write(path, what);
}
