import { posix } from 'node:path';
import { absoluteFrom, pathFrom, realLocation } from '../../../base/files.ts';
import type { Worktree } from '../../../repo/worktree.ts';
import { type Call, isKnown } from '../../call.ts';
import type { Effect } from '../../effect.ts';
import type { SwitchBranch } from '../../git-effect.ts';
import { type Options, readOptions, type Syntax } from '../../options.ts';
import { nativePath } from '../../paths.ts';

type Placeless<E> = E extends Effect ? Omit<E, 'path'> : never;

/** One subcommand of git, gh or strut, in the folder that it acts on. */
export class GitCall {
  readonly dir: string;
  /** Absent outside git, and in a folder that cannot be known. */
  readonly worktree: Worktree | undefined;

  constructor(
    readonly call: Call,
    folder: string | undefined,
    readonly args: string[],
    /** What `git -c` sets. */
    readonly settings: string[] = [],
  ) {
    this.dir = folder ? realLocation(folder) : (call.earlier.findLast(({ kind }) => kind === 'run')?.path ?? '/');
    this.worktree = folder ? call.worktreeAt(this.dir) : undefined;
  }

  options(syntax?: Syntax): Options {
    return readOptions(this.args, syntax);
  }

  /** Without a worktree, only what is harmful by its form can be judged. */
  emit(effect: Placeless<Effect>): void {
    if (this.worktree || effect.kind === 'hazard') this.call.emit({ ...effect, path: this.dir } as Effect);
  }

  hazard(harm: string, instead: string, discards?: string[]): void {
    this.emit({ kind: 'hazard', harm, instead, ...(discards && { discards }) });
  }

  /** The switches that the command line has already made in this worktree. */
  get switches(): SwitchBranch[] {
    return this.call.earlier.filter(
      (effect): effect is SwitchBranch =>
        effect.kind === 'switch' && this.call.worktreeAt(effect.path) === this.worktree,
    );
  }

  async branch(): Promise<string | undefined> {
    return (this.switches.at(-1) ?? (await this.worktree?.head()))?.branch;
  }

  /** What `-` stands for. */
  async previousBranch(): Promise<string | undefined> {
    if (this.switches.length) return (this.switches.at(-2) ?? (await this.worktree?.head()))?.branch;
    return this.worktree?.git.text(['rev-parse', '--abbrev-ref', '@{-1}'], { tolerate: [128] });
  }

  /** Pathspecs from the worktree's root. One that cannot be known stands for everything. */
  pathspecs(words: string[]): string[] {
    const root = this.worktree?.root ?? this.dir;
    return words.map((word) => {
      const [, magic = '', pattern = ''] = /^(:\([^)]*\)|:[/!^]*)?(.*)$/s.exec(word) ?? [];
      const excludes = /[!^]|exclude/.test(magic);
      const located = /\/|top/.test(magic) ? pattern : pathFrom(root, this.locate(pattern || '.'));
      return isKnown(word) ? `${excludes ? '!' : ''}${posix.join(located, '.')}` : '.';
    });
  }

  locate(word: string): string {
    return absoluteFrom(this.dir, nativePath(word));
  }
}

export type Subcommand = (git: GitCall) => void | Promise<void>;
