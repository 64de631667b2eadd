// Folders outside the project that its manifests name by a relative path, such as Go's `replace a => ../a`.
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { findWorktree } from '../../../project/repo/find-worktree.ts';
import type { Worktree } from '../../../project/repo/worktree.ts';
import { ancestors, isWithin, readText, resolveRealPath, statOf } from '../../../shared/files.ts';

const GO = /(?:^|=>|\buse)[ \t]*"?(\.\.?\/[^\s"]*)/gm;
const TOML = /\bpath\s*=\s*["'](\.\.\/[^"']*)/g;

const RELATIVE_PATHS: Record<string, RegExp> = {
  'go.mod': GO,
  'go.work': GO,
  'Cargo.toml': TOML,
  'pyproject.toml': TOML,
  'package.json': /"(?:file|link|portal):(\.\.\/[^"]*)/g,
  'pom.xml': /<(?:module|relativePath)>\s*(\.\.\/[^<\s]*)/g,
};

/** The project's manifests as they are on disk, by their full paths. */
export async function listManifests({ git, root }: Worktree): Promise<string[]> {
  const patterns = [...Object.keys(RELATIVE_PATHS), 'setup.py', 'setup.cfg', 'requirements*.txt', 'Pipfile'];
  const listed = await git.fields([
    'ls-files',
    '-z',
    '-co',
    '--exclude-standard',
    '-x',
    'node_modules',
    '--',
    ...patterns.map((name) => `:(glob)**/${name}`),
  ]);
  return listed.map((path) => join(root, path));
}

/** What has to be copied for a package outside the project to work: it finds its own dependencies and settings above it. */
export function enclosingPackageRoot(path: string, root: string): string | undefined {
  const packages = [...ancestors(path)].find((folder) => basename(folder) === 'node_modules');
  return [packages, findWorktree(path)?.root, path].find((folder) => folder && !isWithin(folder, root));
}

/** Those that they name in turn are included, and so is a `go.work` above the project. */
export function pathDependencies(root: string, manifests: readonly string[]): string[] {
  const isGo = manifests.some((file) => basename(file) === 'go.mod');
  const goWork = isGo
    ? [...ancestors(root)].map((dir) => join(dir, 'go.work')).find((file) => statOf(file))
    : undefined;
  const found = new Set(goWork && !isWithin(root, goWork) ? [goWork] : []);
  const files = new Set([...manifests, ...(goWork ? [goWork] : [])]);
  for (const file of files) {
    const pattern = RELATIVE_PATHS[basename(file)];
    for (const [, route = ''] of (pattern && readText(file)?.matchAll(pattern)) ?? []) {
      const path = resolve(dirname(file), route);
      const whole = !isWithin(root, path) && statOf(path) && enclosingPackageRoot(path, root);
      if (!whole || isWithin(root, resolveRealPath(path))) continue;
      found.add(whole);
      files.add(join(path, basename(file) === 'go.work' ? 'go.mod' : basename(file)));
    }
  }
  return [...found].filter((path) => ![...found].some((other) => other !== path && isWithin(other, path)));
}

/** The end of the project's path that a copy has to repeat, so that those relative paths stay inside the copy's folder. */
export function requiredNestingPath(root: string, outside: readonly string[]): string {
  const common = [...ancestors(root)].find((dir) => outside.every((path) => isWithin(dir, path))) ?? sep;
  return relative(common, root);
}
