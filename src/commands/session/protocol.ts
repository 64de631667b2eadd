// What the hooks module and `strut session` say to each other, as lines of JSON. The module sends one request. The engine
// then calls on the client as often as it needs, and ends with the request's result.

export interface StepView {
  id: string;
  state: 'done' | 'current' | 'pending';
}

/** One part of what the pane shows. `path` names the file of a diff. */
export type PaneBlock = { kind: 'markdown' | 'text'; text: string } | { kind: 'diff'; text: string; path: string };

/** Something that waits for the person. */
export interface DecisionView {
  kind: 'approval' | 'question' | 'halt' | 'pause';
  title: string;
  blocks: PaneBlock[];
  /** Identifies what is shown. A press on anything that has changed since is refused. */
  seen: string;
  /** The steps that the person's words can be sent to, other than the one that strut would choose. */
  targets: string[];
  /** The run is on the short path, and can still take the full one. */
  canGoFull: boolean;
}

export interface RunView {
  workflow: string;
  /** Of repeated steps, only those of one task. */
  steps: StepView[];
  task?: string;
  startedAt: number;
  /** Absent unless a session has started the run's agents. */
  usd?: number;
  agents: string[];
  /** Agents and the engine do all of its work, so the main model is not needed. */
  isDrivable: boolean;
  isBeingDriven: boolean;
  decision?: DecisionView;
}

export interface SessionView {
  /** The file that changes whenever the run does. */
  runFile: string;
  run?: RunView;
}

/** `change` starts a run. Without it, the one under way is resumed. */
export interface DriveOptions {
  change?: string;
  step?: boolean;
  full?: boolean;
}

export type Press = { seen: string } & ({ approve: true; full?: boolean } | { reason: string; to?: string });

export interface Outcome {
  /** For the person. */
  message: string;
  drive?: DriveOptions;
  stop?: boolean;
  /** For the main model, if it is the one to go on. */
  prompt?: string;
}

/** Each request, and its result. An undefined `Outcome` leaves the person's input to the client. */
export interface Requests {
  view(): SessionView;
  /** The words after `/run-strut`. */
  slashCommand(text: string): Outcome | undefined;
  typed(prompt: string): Outcome | undefined;
  press(press: Press): Outcome;
  /** `allowed` are the commands that the person has agreed to for this run. */
  drive(options: DriveOptions, allowed: string[]): Outcome;
}

export interface ClientAgentResult {
  usd: number;
  models: string[];
  reply?: string;
  failure?: string;
}

/** What the engine asks of the client. */
export interface ClientCalls {
  show(view: SessionView): void;
  say(text: string): void;
  /** The option that was chosen. Undefined if the question was dismissed. */
  ask(question: string, options: string[]): string | undefined;
  runAgent(job: { agent: string; model?: string; title: string; prompt: string; cwd: string }): ClientAgentResult;
  stopAgent(): void;
  isSandboxOn(): boolean;
  /** Starts a program in the client's sandbox, with `env` over the environment there. Gives a number for it. */
  startSandboxed(argv: string[], env: Record<string, string>): number;
  readSandboxed(child: number): { text: string } | { exit: { code: number | null } };
  killSandboxed(child: number): void;
  /** What the person's rules and permission mode say of a Bash command. */
  checkPermission(command: string): { decision: 'allow' | 'ask' | 'deny'; rule?: string };
  /** Remembers what the person has agreed to. The run's agents need not ask again for a line that the regular expression `forAgents` matches. */
  allow(commands: string[], forAgents?: string): void;
}

/** The same functions, as the other process calls them. */
export type Remote<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Result>
    : never;
};

/** A request or a call has a `name`, and the answer to it has the same `id`. The request's id is 0. */
export interface Message {
  id: number;
  name?: string;
  args?: unknown[];
  value?: unknown;
  error?: string;
}
