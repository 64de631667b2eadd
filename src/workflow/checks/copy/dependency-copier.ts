// Copies installed dependencies, and re-points the links and scripts in them that lead to the original.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import {
  entryExists,
  isFolder,
  isSymlink,
  isWithin,
  readText,
  resolveRealPath,
  statOf,
} from '../../../shared/files.ts';
import { shortHash } from '../../../shared/hash.ts';
import { tryParseJson } from '../../../shared/json.ts';
import { type MirrorRules, mirror } from './mirror.ts';
import { enclosingPackageRoot } from './path-dependencies.ts';
import { PathRelocator } from './path-relocator.ts';
import { isBuildToolFolder } from './untracked.ts';
import { relocatePackageMap } from './yarn-pnp.ts';

/** The files in which installers write absolute paths. A package's own code is never changed. */
const HOLDS_PATHS = new RegExp(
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

/** Where a copy and the things that go with it are put. */
export interface CopyDirs {
  root: string;
  /** For copies of what lies outside the project. */
  supportDir: string;
  /** Folders are filled here and then moved into place, so that one cut short is never taken for whole. */
  cache: string;
}

export class DependencyCopier {
  readonly relocator = new PathRelocator();
  readonly #pending: [from: string, to: string][] = [];
  readonly #placed: string[] = [];

  constructor(
    private readonly original: string,
    private readonly place: CopyDirs,
    private readonly signal?: AbortSignal,
  ) {
    this.relocator.add(original, place.root);
  }

  /** Plans a copy of a file or folder, and gives its place. */
  add(path: string, to = join(this.place.supportDir, shortHash(path).slice(0, 8), basename(path))): string {
    const from = resolveRealPath(path);
    if (!isWithin(this.original, from)) this.relocator.add(from, to);
    this.#pending.push([from, to]);
    return to;
  }

  /** Makes the planned copies, and those of the packages that they link to. One that is in place already is left alone. */
  async copy(): Promise<void> {
    for (let next = this.#pending.shift(); next; next = this.#pending.shift()) {
      const [from, to] = next;
      if (isSymlink(to) && resolveRealPath(to) === from) rmSync(to);
      if (entryExists(to) || !statOf(from)) continue;
      const cached = this.#cachedAt(to);
      mkdirSync(dirname(cached), { recursive: true, mode: 0o700 });
      const stamps = await mirror(from, cached, this.#rules(from, to), tryParseJson(readText(`${cached}.json`)));
      writeFileSync(`${cached}.json`, JSON.stringify(stamps));
      this.restoreAndTrack(to);
    }
  }

  /** Puts in place what the last copy had at this path, if anything, and saves it for the next. */
  restoreAndTrack(path: string): void {
    this.#placed.push(path);
    if (entryExists(path) || !entryExists(this.#cachedAt(path))) return;
    mkdirSync(dirname(path), { recursive: true });
    renameSync(this.#cachedAt(path), path);
  }

  /** Moves the folders back to the cache. Whatever has been changed in them is put right when they are next used. */
  returnToCache(): void {
    for (const path of this.#placed) {
      if (!isFolder(path) || resolveRealPath(path) !== path || entryExists(this.#cachedAt(path))) continue;
      mkdirSync(this.place.cache, { recursive: true, mode: 0o700 });
      renameSync(path, this.#cachedAt(path));
    }
  }

  #cachedAt(path: string): string {
    return join(this.place.cache, shortHash(path));
  }

  #rules(from: string, to: string): MirrorRules {
    const { relocator: relocation, signal } = this;
    const isProject = entryExists(join(from, '.git'));
    return {
      signal,
      skips: (path) => TOOL_CACHE.test(path) || (isProject && (path === join(from, '.git') || isBuildToolFolder(path))),
      link: (path, target) => this.#link(path, target, from, to),
      rewriter(path) {
        if (HOLDS_PATHS.test(path) || isPythonScript(path)) return (text) => relocation.relocateText(text);
        if (!PACKAGE_MAP.test(path)) return undefined;
        const folder = dirname(join(to, relative(from, path)));
        return (text) => relocatePackageMap(text, dirname(path), folder, (it) => relocation.relocatePath(it) ?? it);
      },
    };
  }

  #link(path: string, target: string, from: string, to: string): string | undefined {
    const leadsTo = resolve(dirname(path), target);
    const routeTo = (place: string) => relative(dirname(join(to, relative(from, path))), place) || '.';
    if (isWithin(from, leadsTo)) return relative(dirname(path), leadsTo) || '.';
    const real = resolveRealPath(leadsTo);
    const copied = this.relocator.relocatePath(leadsTo) ?? this.relocator.relocatePath(real);
    if (copied) return routeTo(copied);
    const stats = statOf(real);
    // An interpreter finds its standard library from where it really is.
    if (!stats || (stats.isFile() && /^\.?bin$/.test(basename(dirname(path))))) return leadsTo;
    if (!stats.isDirectory()) return undefined;
    const whole = enclosingPackageRoot(real, this.original);
    return whole ? routeTo(join(this.add(whole), relative(whole, real))) : leadsTo;
  }
}
