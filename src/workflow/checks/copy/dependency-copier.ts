// Copies installed dependencies, and re-points the links and scripts in them that lead to the original.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { entryExists, isFolder, isSymlink, isWithin, resolveRealPath, statOf } from '../../../shared/files.ts';
import { shortHash } from '../../../shared/hash.ts';
import { tryReadJson } from '../../../shared/json.ts';
import { type MirrorRules, mirror } from './mirror.ts';
import { enclosingPackageRoot } from './path-dependencies.ts';
import { PathRelocator } from './path-relocator.ts';
import { isBuildToolFolder } from './untracked.ts';
import { relocatePackageMap } from './yarn-pnp.ts';

/** The files in which installers write absolute paths. Only these are rewritten, and never a package's own code. */
const HAS_ABSOLUTE_PATHS = new RegExp(
  [
    String.raw`/node_modules/(\.bin/[^/]+|\.[^/]+|\.prisma/.+\.js)$`,
    String.raw`/site-packages/([^/]+\.(pth|egg-link)|_[^/]+\.py|[^/]+/direct_url\.json)$`,
    String.raw`/(pyvenv\.cfg|\.bundle/config)$`,
  ].join('|'),
);
const PACKAGE_MAP = /\/\.pnp\.(c?js|data\.json)$/;
/** What tools have cached about the original's code. */
const TOOL_CACHE = /\/node_modules\/\.(cache|tmp|vite|vite-temp|vitest)$/;

function isPythonScript(path: string): boolean {
  const folder = dirname(path);
  return folder.endsWith('/bin') && ['pyvenv.cfg', 'conda-meta'].some((name) => statOf(join(folder, '..', name)));
}

/** The folders that one copy of a project uses. */
export interface CopyDirs {
  root: string;
  /** Holds copies of the dependencies that are outside the project. */
  supportDir: string;
  /** Folders are filled here and then moved into place, so that an interrupted copy never looks complete. */
  cache: string;
}

export class DependencyCopier {
  readonly relocator = new PathRelocator();
  readonly #pending: [from: string, to: string][] = [];
  readonly #placed: string[] = [];

  constructor(
    readonly originalRoot: string,
    readonly dirs: CopyDirs,
    readonly signal?: AbortSignal,
  ) {
    this.relocator.add(originalRoot, dirs.root);
  }

  /** Queues a file or folder for `copy`, and returns the path that its copy will have. */
  add(path: string, to = join(this.dirs.supportDir, shortHash(path).slice(0, 8), basename(path))): string {
    const from = resolveRealPath(path);
    if (!isWithin(this.originalRoot, from)) this.relocator.add(from, to);
    this.#pending.push([from, to]);
    return to;
  }

  /** Copies everything queued, and the packages that it links to. A destination that already exists is left alone. */
  async copy(): Promise<void> {
    for (let next = this.#pending.shift(); next; next = this.#pending.shift()) {
      const [from, to] = next;
      if (isSymlink(to) && resolveRealPath(to) === from) rmSync(to);
      if (entryExists(to) || !statOf(from)) continue;
      const cached = this.#cachedAt(to);
      mkdirSync(dirname(cached), { recursive: true, mode: 0o700 });
      const stamps = await mirror(from, cached, this.#rules(from, to), tryReadJson(`${cached}.json`));
      writeFileSync(`${cached}.json`, JSON.stringify(stamps));
      this.restoreAndTrack(to);
    }
  }

  /** Moves the cached folder for this path into place, if there is one, and marks the path for `returnToCache`. */
  restoreAndTrack(path: string): void {
    this.#placed.push(path);
    if (entryExists(path) || !entryExists(this.#cachedAt(path))) return;
    mkdirSync(dirname(path), { recursive: true });
    renameSync(this.#cachedAt(path), path);
  }

  /** Moves the folders back to the cache. The next `copy` undoes any changes that were made in them. */
  returnToCache(): void {
    for (const path of this.#placed) {
      if (!isFolder(path) || resolveRealPath(path) !== path || entryExists(this.#cachedAt(path))) continue;
      mkdirSync(this.dirs.cache, { recursive: true, mode: 0o700 });
      renameSync(path, this.#cachedAt(path));
    }
  }

  #cachedAt(path: string): string {
    return join(this.dirs.cache, shortHash(path));
  }

  #rules(from: string, to: string): MirrorRules {
    const { relocator, signal } = this;
    const isProject = entryExists(join(from, '.git'));
    return {
      signal,
      skips: (path) => TOOL_CACHE.test(path) || (isProject && (path === join(from, '.git') || isBuildToolFolder(path))),
      link: (path, target) => this.#link(path, target, from, to),
      rewriter(path) {
        if (HAS_ABSOLUTE_PATHS.test(path) || isPythonScript(path)) return (text) => relocator.relocateText(text);
        if (!PACKAGE_MAP.test(path)) return undefined;
        const folder = dirname(join(to, relative(from, path)));
        return (text) => relocatePackageMap(text, dirname(path), folder, (it) => relocator.relocatePath(it) ?? it);
      },
    };
  }

  /** The target that a symlink gets in the copy of `from` at `to`. If undefined, the linked file is copied instead. */
  #link(path: string, target: string, from: string, to: string): string | undefined {
    const absoluteTarget = resolve(dirname(path), target);
    const linkTo = (destination: string) => relative(dirname(join(to, relative(from, path))), destination) || '.';
    if (isWithin(from, absoluteTarget)) return relative(dirname(path), absoluteTarget) || '.';
    const real = resolveRealPath(absoluteTarget);
    const copied = this.relocator.relocatePath(absoluteTarget) ?? this.relocator.relocatePath(real);
    if (copied) return linkTo(copied);
    const stats = statOf(real);
    // A link to an interpreter must stay one, as the interpreter finds its standard library from its real location.
    if (!stats || (stats.isFile() && /^\.?bin$/.test(basename(dirname(path))))) return absoluteTarget;
    if (!stats.isDirectory()) return undefined;
    const packageRoot = enclosingPackageRoot(real, this.originalRoot);
    return packageRoot ? linkTo(join(this.add(packageRoot), relative(packageRoot, real))) : absoluteTarget;
  }
}
