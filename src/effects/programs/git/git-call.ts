import { posix } from 'node:path';
import type { Worktree } from '../../../project/repo/worktree.ts';
import { absoluteFrom, relativePosixPath, resolveRealPath } from '../../../shared/files.ts';
import type { Effect, Hazard, HazardEffect } from '../../effect.ts';
import { type GitEffect, isGitEffect } from '../../git-effect.ts';
import { type OptionSyntax, type ParsedArgs, parseProgramArgs } from '../../parse-args.ts';
import { nativePath } from '../../paths.ts';
import { isKnown, type ProgramCall } from '../../program-call.ts';
import { Revisions } from './revisions.ts';

type WithoutPath<E> = E extends Effect ? Omit<E, 'path'> : never;

/** One subcommand of git, gh or strut, in the folder that it acts on. */
export class GitCall {
  readonly dir: string;
  /** Absent outside git, and in a folder that cannot be known. */
  readonly worktree: Worktree | undefined;
  #onlyShowsHelp = false;

  constructor(
    readonly call: ProgramCall,
    folder: string | undefined,
    readonly args: string[],
    /** What `git -c` sets. */
    readonly configOverrides: string[] = [],
  ) {
    this.dir = folder
      ? resolveRealPath(folder)
      : (call.earlierEffects.findLast(({ kind }) => kind === 'run')?.path ?? '/');
    this.worktree = folder ? call.worktreeAt(this.dir) : undefined;
  }

  options(syntax?: OptionSyntax): ParsedArgs {
    const options = parseProgramArgs(this.args, syntax);
    this.#onlyShowsHelp = options.has('--help');
    return options;
  }

  /** Outside a known worktree only hazards are recorded, because the other effects need a repository's state. */
  emit(effect: WithoutPath<Effect>): void {
    if (this.#onlyShowsHelp) return;
    if (this.worktree || effect.kind === 'hazard') this.call.emit({ ...effect, path: this.dir } as Effect);
  }

  emitHazard(hazard: Hazard, discards?: string[], more?: Pick<HazardEffect, 'dropsCommits'>): void {
    // The files on disk do not show what a stash will have brought back by then.
    const appliesStash = this.call.earlierEffects.some(
      (it) => it.kind === 'run' && it.name === 'git' && /\bstash (pop|apply)\b/.test(it.argv.join(' ')),
    );
    this.emit({ kind: 'hazard', hazard, ...(discards && this.worktree && !appliesStash && { discards }), ...more });
    if (discards && this.args.includes('--recurse-submodules'))
      this.emit({ kind: 'hazard', hazard: { name: 'overwrite-submodules' } });
  }

  /** What the command line has already done to this worktree's repository. */
  get #earlierEffects(): GitEffect[] {
    return this.call.earlierEffects
      .filter(isGitEffect)
      .filter(({ path }) => this.call.worktreeAt(path) === this.worktree);
  }

  /** Revisions as the earlier commands of the line leave them. */
  async revisions(): Promise<Revisions> {
    const [head, refs] = await Promise.all([this.worktree?.head(), this.worktree?.refs()]);
    return new Revisions(head?.branch, refs ?? new Map(), this.#earlierEffects);
  }

  /** Whether a word names a commit by now. */
  async isRevision(word: string): Promise<boolean> {
    return isKnown(word) && (await this.worktree?.resolve((await this.revisions()).nearest(word))) !== undefined;
  }

  /** The checked-out branch, after any earlier switch on the command line. */
  async branch(): Promise<string | undefined> {
    return (this.#earlierEffects.findLast((effect) => effect.kind === 'switch') ?? (await this.worktree?.head()))
      ?.branch;
  }

  /** Replaces `-` and `@{-1}` with the branch that was checked out before. */
  async expandPrevious(word: string): Promise<string | undefined> {
    if (word !== '-' && word !== '@{-1}') return word;
    const { previous } = await this.revisions();
    return previous ?? this.worktree?.git.text(['rev-parse', '--abbrev-ref', '@{-1}'], { tolerate: [128] });
  }

  /** Rewrites pathspecs relative to the worktree's root. An unknown one is taken to match everything. */
  pathspecs(words: string[]): string[] {
    const root = this.worktree?.root ?? this.dir;
    return words.map((word) => {
      const [, magic = '', pattern = ''] = /^(:\([^)]*\)|:[/!^]*)?(.*)$/s.exec(word) ?? [];
      const excludes = /[!^]|exclude/.test(magic);
      const located = /\/|top/.test(magic) ? pattern : relativePosixPath(root, this.locate(pattern || '.'));
      return isKnown(word) ? `${excludes ? '!' : ''}${posix.join(located, '.')}` : '.';
    });
  }

  locate(word: string): string {
    return absoluteFrom(this.dir, nativePath(word));
  }
}

export type GitSubcommand = (git: GitCall) => void | Promise<void>;
