// Folders outside the project that its manifests name by a relative path, such as Go's `replace a => ../a`.
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { findWorktree } from '../../../project/repo/find-worktree.ts';
import type { Worktree } from '../../../project/repo/worktree.ts';
import { ancestors, isWithin, readText, resolveRealPath, statOf } from '../../../shared/files.ts';

const GO = /(?:^|=>|\buse)[ \t]*"?(\.\.?\/[^\s"]*)/gm;
const TOML = /\bpath\s*=\s*["'](\.\.\/[^"']*)/g;

const PATH_PATTERNS: Record<string, RegExp> = {
  'go.mod': GO,
  'go.work': GO,
  'Cargo.toml': TOML,
  'pyproject.toml': TOML,
  'package.json': /"(?:file|link|portal):(\.\.\/[^"]*)/g,
  'pom.xml': /<(?:module|relativePath)>\s*(\.\.\/[^<\s]*)/g,
};

/** The absolute paths of the project's manifests, tracked or not. */
export async function listManifests({ git, root }: Worktree): Promise<string[]> {
  const patterns = [...Object.keys(PATH_PATTERNS), 'setup.py', 'setup.cfg', 'requirements*.txt', 'Pipfile'];
  const pathspecs = patterns.map((name) => `:(glob)**/${name}`);
  const args = ['ls-files', '-z', '-co', '--exclude-standard', '-xnode_modules', '--', ...pathspecs];
  return (await git.fields(args)).map((path) => join(root, path));
}

/** The folder to copy for a package outside the project. It may be a parent that has its dependencies and settings. */
export function enclosingPackageRoot(path: string, root: string): string | undefined {
  const packages = [...ancestors(path)].find((folder) => basename(folder) === 'node_modules');
  return [packages, findWorktree(path)?.root, path].find((folder) => folder && !isWithin(folder, root));
}

/** The path dependencies outside the project, including indirect ones and a `go.work` above the project. */
export function pathDependencies(root: string, manifests: readonly string[]): string[] {
  const isGo = manifests.some((file) => basename(file) === 'go.mod');
  const goWorkCandidates = isGo ? [...ancestors(root)].map((dir) => join(dir, 'go.work')) : [];
  const goWork = goWorkCandidates.filter((file) => statOf(file)).slice(0, 1);
  const found = new Set(goWork.filter((file) => !isWithin(root, file)));
  const files = new Set([...manifests, ...goWork]);
  for (const file of files) {
    const pattern = PATH_PATTERNS[basename(file)];
    for (const [, relativePath = ''] of (pattern && readText(file)?.matchAll(pattern)) ?? []) {
      const path = resolve(dirname(file), relativePath);
      const packageRoot = !isWithin(root, path) && statOf(path) && enclosingPackageRoot(path, root);
      if (!packageRoot || isWithin(root, resolveRealPath(path))) continue;
      found.add(packageRoot);
      files.add(join(path, basename(file) === 'go.work' ? 'go.mod' : basename(file)));
    }
  }
  return [...found].filter((path) => ![...found].some((other) => other !== path && isWithin(other, path)));
}

/** The end of the project's path, which a copy must repeat so that `../` paths to `outside` stay in its container. */
export function requiredNestingPath(root: string, outside: readonly string[]): string {
  const common = [...ancestors(root)].find((dir) => outside.every((path) => isWithin(dir, path))) ?? sep;
  return relative(common, root);
}
