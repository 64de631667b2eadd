import type { Stats } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { isWithin, listDir, realLocation, statOf } from '../base/files.ts';
import { lazy } from '../base/lazy.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../repo/checkout.ts';
import { type ClassedFile, isGlob, pathMatcher, resolvePattern, SPEC_FOLDER } from './patterns.ts';
import type { Run } from './run.ts';

const NEVER_SEARCHED = new Set(['.git', 'node_modules', '.venv']);

/** A date set by hand into the future does not keep a file fresh. */
export const writtenSince = (stats: Stats, time: number): boolean => Math.min(stats.mtimeMs, stats.ctimeMs) >= time;

/** Looks at a project on a run's behalf: the one place where requirements meet the disk and git. */
export class Observer {
  constructor(
    private readonly project: Project,
    readonly run: Run,
    readonly checkout: Checkout | undefined,
  ) {}

  /** Patterns with their placeholder filled in. */
  async resolve(patterns: readonly string[] = []): Promise<string[]> {
    const folder = patterns.some((pattern) => pattern.includes(SPEC_FOLDER)) ? await this.#specFolder() : '';
    return patterns.map((pattern) => resolvePattern(pattern, folder));
  }

  /** Undefined for a link that leads out of the project. */
  stat(path: string): Stats | undefined {
    const location = realLocation(join(this.project.root, path));
    return isWithin(this.project.root, location) ? statOf(location) : undefined;
  }

  /** The regular files that a path or a glob names, git-ignored ones too. */
  *files(pattern: string): Generator<{ path: string; stats: Stats }> {
    for (const path of this.#candidates(pattern)) {
      const stats = this.stat(path);
      if (stats?.isFile()) yield { path, stats };
    }
  }

  /** Files with content that changed on the branch or, without git, during the run. */
  readonly changed = lazy(async (): Promise<ClassedFile[]> => {
    const paths = this.checkout
      ? (await this.checkout.changedFiles()).map(({ path }) => path)
      : this.#writtenDuringRun('**');
    return paths.filter((path) => this.stat(path)?.size).map((path) => ({ path, class: this.project.classOf(path) }));
  });

  readonly #specFolder = lazy(async () => (await this.checkout?.specHome()) ?? this.#plainSpecFolder());

  /** With no branch to go by, the spec is the one that this run has worked on, else a new one. */
  #plainSpecFolder(): string {
    const [worked] = this.#writtenDuringRun('specs/*/*.md');
    if (worked) return posix.dirname(worked);
    const numbers = listDir(join(this.project.root, 'specs')).map(({ name }) => Number.parseInt(name, 10) || 0);
    const slug = this.run.workflow.name.replace(/[^\p{L}\p{N}]+/gu, '-');
    return `specs/${String(Math.max(0, ...numbers) + 1).padStart(3, '0')}-${slug}`;
  }

  #writtenDuringRun(glob: string): string[] {
    const fresh = [...this.files(glob)].filter(({ stats }) => writtenSince(stats, this.run.state.startedAt));
    return fresh.map(({ path }) => path);
  }

  *#candidates(pattern: string): Generator<string> {
    yield pattern;
    if (!isGlob(pattern)) return;
    const { base, glob } = picomatch.scan(pattern.replace(/\/$/, '/**'));
    const matches = pathMatcher([pattern]);
    const depth = glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').length;
    for (const path of this.#walk(base, depth)) if (matches(path)) yield path;
  }

  *#walk(dir: string, depth: number): Generator<string> {
    for (const entry of listDir(join(this.project.root, dir))) {
      const path = posix.join(dir, entry.name);
      if (!entry.isDirectory()) yield path;
      else if (depth > 1 && !NEVER_SEARCHED.has(entry.name)) yield* this.#walk(path, depth - 1);
    }
  }
}
