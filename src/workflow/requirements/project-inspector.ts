import { readFileSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import type { Project } from '../../project/project.ts';
import { nextSpecNumber, slugify } from '../../project/repo/branch-spec-names.ts';
import { changedFiles } from '../../project/repo/changed-files.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { workingStatePath } from '../../project/repo/docs-change.ts';
import { type Spec, specFinder } from '../../project/repo/specs/spec-finder.ts';
import { isSpecWritten } from '../../project/repo/specs/spec-text.ts';
import { testPathFor } from '../../project/repo/test-path.ts';
import { isWithin, listDir, readText, resolveRealPath, statOf } from '../../shared/files.ts';
import { getOrCompute, lazy } from '../../shared/lazy.ts';
import { Checks } from '../checks/checks.ts';
import { isTruthFile } from '../contracts/truth-files.ts';
import { topicSlug, type WorkflowRun } from '../workflow-run.ts';
import { type ClassifiedFile, isGlob, pathMatcher, resolvePattern, SPEC_PLACEHOLDER } from './patterns.ts';

const NEVER_SEARCHED = new Set(['.git', 'node_modules', '.venv']);

/** How deep to look for source files in a project that is not a git repository. */
const NO_GIT_DEPTH = 3;

/** Uses the earlier of mtime and ctime, so that a modification time set in the future does not count as fresh. */
export const writtenSince = (stats: Stats, time: number): boolean => Math.min(stats.mtimeMs, stats.ctimeMs) >= time;

/** Reads a project's files and git state for a workflow run. Requirements do all their I/O through it. */
export class ProjectInspector {
  constructor(
    readonly project: Project,
    readonly run: WorkflowRun,
    readonly checkout: Checkout | undefined,
  ) {}

  readonly checks = lazy(() => new Checks(this.project));

  /** The code hash without the documents that `apply-truth` edits, whose changes need no new review. */
  codeHashWithoutTruthFiles(): Promise<string> {
    return this.checks().codeHashWithout(isTruthFile);
  }

  /** Replaces `{spec}` in each pattern with the spec's folder. */
  async resolvePatterns(patterns: readonly string[] = []): Promise<string[]> {
    const folder = patterns.some((pattern) => pattern.includes(SPEC_PLACEHOLDER)) ? await this.#specFolder() : '';
    return patterns.map((pattern) => resolvePattern(pattern, folder));
  }

  /** Undefined for a link that leads out of the project. */
  stat(path: string): Stats | undefined {
    const location = resolveRealPath(join(this.project.root, path));
    return isWithin(this.project.root, location) ? statOf(location) : undefined;
  }

  readBytes(path: string): Buffer {
    return readFileSync(join(this.project.root, path));
  }

  /** The regular files that a path or a glob names, git-ignored ones too. */
  *files(pattern: string): Generator<{ path: string; stats: Stats }> {
    for (const path of this.#candidates(pattern)) {
      const stats = this.stat(path);
      if (stats?.isFile()) yield { path, stats };
    }
  }

  /** Files with content that changed on the branch or, without git, during the run. */
  readonly changedFiles = lazy(async (): Promise<ClassifiedFile[]> => {
    const paths = this.checkout
      ? (await changedFiles(this.checkout)).map(({ path }) => path)
      : this.#writtenDuringRun('**');
    const classOf = (path: string) => this.project.classOf(path, posix.extname(path) ? undefined : this.#read(path));
    // strut writes the working-state file itself, so it does not count as docs. A step can still require it by name.
    const workingState = workingStatePath(this.project.root);
    return paths
      .filter((path) => this.stat(path)?.size)
      .map((path) => ({ path, class: path === workingState ? 'other' : classOf(path) }));
  });

  /** Where a test for this run would go, in the language that most of the project's source is in. */
  async suggestTestPath(): Promise<string> {
    const paths = this.checkout ? await this.checkout.worktree.filesUnder('') : [...this.#walk('', NO_GIT_DEPTH)];
    const byLanguage = new Map<string, string[]>();
    for (const path of paths.filter((file) => this.project.classOf(file) === 'source')) {
      getOrCompute(byLanguage, posix.extname(path), () => []).push(path);
    }
    const typical = [...byLanguage.values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? 'main.js';
    const topic = posix.basename(await this.#specFolder()).replace(/^[\d-]+(?=\D)/, '');
    return testPathFor(
      this.checkout,
      posix.join(posix.dirname(typical), topic.replace(/\W+/g, '_') + posix.extname(typical)),
    );
  }

  /** The run's spec, or where it belongs. */
  readonly spec = lazy(async (): Promise<Spec> => {
    if (this.checkout) return this.#branchSpec(this.checkout);
    const path = this.#specFolderWithoutGit();
    const document = `${path}/spec.md`;
    return { path, document, written: isSpecWritten(this.#read(document) ?? '') };
  });

  /** On a protected branch, a spec that does not exist yet is named after the branch that the run will create. */
  async #branchSpec(checkout: Checkout): Promise<Spec> {
    const specs = specFinder(checkout);
    const spec = await specs.findOrDefault();
    const isStarted = spec.written || (await checkout.list(spec.path)).length > 0;
    if (isStarted || !(await checkout.branch()).isProtected) return spec;
    return specs.load(await specs.newSpecPath(await specs.branchNameFor(topicSlug(this.run))));
  }

  /** A spec that is a single file has no folder, so its plan and tasks go in one named after it. */
  async #specFolder(): Promise<string> {
    const { path, document } = await this.spec();
    if (path !== document) return path;
    return posix.dirname(path) === '.' ? 'specs/spec' : path.replace(/\.md$/i, '');
  }

  #read(path: string): string | undefined {
    return readText(join(this.project.root, path));
  }

  /** Without git, the spec is the one that was written during this run, or else a new one. */
  #specFolderWithoutGit(): string {
    const [edited] = this.#writtenDuringRun('specs/*/*.md');
    if (edited) return posix.dirname(edited);
    const names = listDir(join(this.project.root, 'specs')).map(({ name }) => name);
    return `specs/${slugify(`${nextSpecNumber(names)} ${topicSlug(this.run)}`)}`;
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
