// `strut/module`: all that a module of your own can import and is given. It only ever grows within a major version.

export type EventName =
  | 'SessionStart'
  | 'UserPromptSubmit'
  | 'PreToolUse'
  | 'PostToolUse'
  | 'PostToolUseFailure'
  | 'ConfigChange'
  | 'PreCompact'
  | 'Stop'
  | 'SubagentStop'
  | 'SessionEnd';

export type Mode = 'block' | 'warn' | 'off';

export type FileClass = 'test' | 'spec' | 'docs' | 'other' | 'source';

export interface HookEvent {
  name: EventName;
  cwd: string;
  /** Absent where no session asks, as in `strut explain`. */
  session?: string;
  /** The subagent's type, when one made the call. */
  agent?: string;
  tool?: { name: string };
  /** This PreToolUse is no call, but what a program such as a generator was found to have changed. */
  unseen?: boolean;
  prompt?: { text: string; fromPerson: boolean };
  /** `again`: a hook has already blocked this stop once. */
  stop?: { again: boolean; lastMessage?: string };
}

/** Each program on a command line, wrappers and what they wrap alike. `path` is the folder that it runs in. */
export interface Run {
  kind: 'run';
  path: string;
  /** The program without folders or `.exe`. */
  name: string;
  argv: string[];
}

/** What a tool call would do, whichever tool does it. Paths are absolute, with links resolved. */
export type Effect =
  | Run
  | {
      kind: 'read' | 'delete' | 'stage' | 'commit' | 'merge' | 'replay' | 'create-ref' | 'ready-pr' | 'hazard';
      path: string;
    }
  | { kind: 'write'; path: string; content?: string }
  | { kind: 'move'; path: string; from: string }
  | { kind: 'switch' | 'delete-branch'; path: string; branch?: string }
  | { kind: 'push'; path: string; remote?: string; refspecs: string[] }
  | { kind: 'open-pr'; path: string; title?: string };

export interface FileChange {
  /** From the project root, with forward slashes. */
  path: string;
  action: 'write' | 'delete' | 'move-out' | 'move-in';
  /** Absent for a git-ignored file. */
  class?: FileClass;
  /** Git left a conflict in this file. */
  resolvesConflict: boolean;
  /** The text now; empty for a new file. */
  before(): Promise<string>;
  /** The text afterwards, where that can be known. */
  after(): Promise<string | undefined>;
}

export interface Checkout {
  /** `name` is absent on a detached HEAD. */
  branch(): Promise<{ name?: string; isProtected: boolean }>;
  /** A file's text, by its path from the project root. */
  read(path: string): Promise<string | undefined>;
}

export interface ChangeSet {
  /** The files are being changed on disk, or being committed. */
  via: 'edit' | 'commit';
  /** As it would be once these changes are made. Absent in a plain folder. */
  checkout?: Checkout;
  files: FileChange[];
}

export interface Context<Options = unknown> {
  event: HookEvent;
  options: Options;
  project: { root: string; checkout?: Checkout };
  /** The call's effects on this project, in order. */
  effects: readonly Effect[];
  /** The files that the call would change or commit. */
  changes(): Promise<ChangeSet[]>;
  /** Those changes that reach files of these classes in a git checkout, less the resolving of conflicts. */
  changesTo(...classes: FileClass[]): Promise<Required<ChangeSet>[]>;
  /** The workflow that is running in this project. */
  workflow(): Promise<{ name: string; step: { id: string } } | undefined>;
}

export interface Outcome<Options = unknown> extends Context<Options> {
  verdict: { decision: 'pass' | 'warn' | 'ask' | 'deny'; findings: (Finding & { gate: string })[] };
  /** Adds to what the model is told. */
  tell(text: string): void;
}

export interface Finding {
  /** What is wrong, as full sentences. */
  problem: string;
  /** Follows "Next: ". */
  next: string;
  /** Put the call to the person instead of refusing it. */
  ask?: boolean;
}

type Found = Finding | Finding[] | undefined;

export interface Module<Options = unknown> {
  /** The same as the file's name. */
  id: string;
  description: string;
  on: readonly EventName[] | 'every event';
  /** The mode where policy sets none; `block` if left out. */
  mode?: Mode;
  /** A JSON Schema for each option. Its `default` is the value where policy sets none. */
  options?: { [Name in keyof Options]: { default: Options[Name]; description: string; [keyword: string]: unknown } };
  /** Judges the call. It changes nothing, because `strut status` asks about calls that nobody makes. */
  check?(context: Context<Options>): Promise<Found> | Found;
  /** Acts on a real event once its verdict stands. */
  after?(outcome: Outcome<Options>): Promise<void> | void;
}

export declare function defineModule<Options = unknown>(module: Module<Options>): Module<Options>;

export declare function refuse(problem: string, next: string, more?: { ask?: boolean }): Finding;

/** "run `git push`", with each word quoted as a shell needs. */
export declare function run(...words: string[]): string;

/** "write `PATH` with WHAT" */
export declare function write(path: string, what: string): string;

/** "a, b, c and 4 more" */
export declare function sample(items: readonly string[], most?: number): string;

/** Matches paths from the project root, as the globs in policy do. */
export declare function globMatcher(patterns: readonly string[]): (path: string) => boolean;

/** Whether a program and its first arguments are `prefix`, as in a rule's `command`. */
export declare function runsCommand(effect: Run, prefix: string): boolean;
