// The part of Claude Code's interface for hooks modules that strut uses.

declare global {
  function h(tag: unknown, props: unknown, ...children: unknown[]): JSX.Element;
  namespace JSX {
    type Element = object;
    interface ElementChildrenAttribute {
      children: unknown;
    }
  }
}

type Component<Props> = (props: Props & { children?: unknown }) => JSX.Element;

export interface Elements {
  Box: Component<{
    flexDirection?: 'column';
    gap?: number;
    columnGap?: number;
    overflowY?: 'scroll';
    flexWrap?: 'wrap';
    flexShrink?: number;
  }>;
  Text: Component<{ bold?: boolean; dimColor?: boolean; color?: string; wrap?: 'truncate-end' }>;
  Markdown: Component<{ text: string }>;
  Code: Component<{ source: string; path: string; format: 'diff' }>;
  Button: Component<{
    key: string;
    label: string;
    hotkey?: string;
    plain?: true;
    variant?: 'primary';
    onPress(): unknown;
  }>;
  Input: Component<{
    key: string;
    label: string;
    placeholder?: string;
    autoFocus?: true;
    onSubmit(text: string): unknown;
  }>;
  Select: Component<{
    key: string;
    label: string;
    value: string;
    options: { value: string; label: string }[];
    onSelect(value: string): unknown;
  }>;
}

interface Exit {
  code: number | null;
  signal: string | null;
}

type Child = { token: unknown };

/**
 * `$`. The client reads the source to see what a module uses. So each call has to be spelled `$.noun.verb(…)`, and `$` may
 * be passed only to a top-level `function`.
 */
export interface Client {
  session: { cwd(): Promise<string>; id(): Promise<string> };
  settings: { read(): Promise<{ sandbox?: { enabled?: boolean } }> };
  env: { get(name: string): Promise<string | undefined> };
  fs: { stat(path: string): Promise<{ mtimeMs: number; size: number }> };
  clock: { every(ms: number, tick: () => unknown): unknown; after(ms: number, then: () => unknown): unknown };
  process: {
    open(request: { argv: string[]; cwd?: string; env?: Record<string, string>; sandbox?: true }): Promise<Child>;
    send(input: Child & { text: string }): Promise<void>;
    end(child: Child): Promise<void>;
    close(child: Child): Promise<void>;
    hookEnv(): Promise<Record<string, string>>;
    read(child: Child): Promise<{ stream: 'stdout' | 'stderr'; text: string } | { exit: Exit }>;
    signal(to: Child & { signal: 'SIGTERM' | 'SIGKILL' }): Promise<void>;
  };
  agent: {
    spawn(job: {
      subagentType: string;
      model?: string;
      description: string;
      prompt: string;
      cwd?: string;
    }): Promise<{ agentId?: string; deny?: string }>;
    list(): Promise<{ id: string; cost?: { usd: number }; usage?: { model: string }[] }[]>;
  };
  tool: {
    check(call: { tool: string; input: object }): Promise<Permission>;
    call(call: { tool: string; task_id: string }): Promise<unknown>;
  };
  prompt: {
    submit(prompt: { text: string }): Promise<unknown>;
    fill(draft: { text: string }): Promise<unknown>;
    read(): Promise<{ text: string }>;
  };
  ui: {
    log(text: string): void;
    notify(text: string): Promise<unknown>;
    ask(question: string, options: { options: string[]; header: string }): Promise<string>;
    open(pane: {
      id: string;
      title: string;
      focus?: boolean;
      closeOnEscape?: boolean;
      placement?: 'full';
      rows?: number;
      columns?: number;
    }): Promise<unknown>;
    close(pane: { id: string }): Promise<void>;
    focus(element: { requestId: string; key: string }): Promise<unknown>;
    invalidate(event: 'ui.render'): void;
    resolve(event: object): Elements;
  };
}

interface Permission {
  decision: 'allow' | 'ask' | 'deny';
  reason?: string;
  rule?: string;
  /** Set if a command hook asked. */
  hook?: string;
}

type Origin = { origin: { kind: string } };

/** Each event's input and result. */
interface Events {
  'session.start': [{ isInteractive: boolean }, unknown];
  'session.stop': [object, unknown];
  'command.run': [
    Origin & { command: string; args: string },
    { text?: string; isTextDisplayOnly?: boolean; context?: string[] },
  ];
  'prompt.submit': [Origin & { text: string }, { text: string } | { drop: string }];
  'skill.prompt': [{ skill: string; text: string }, unknown];
  'agent.offer': [{ agent: string; description: string; agentId?: string }, { isOffered: boolean }];
  'agent.report': [{ agentId: string }, { text: string } | { consumed: string }];
  'turn.complete': [{ agentId?: string; answer: string; reason: 'answer' | 'aborted' | 'refusal' | 'error' }, unknown];
  'tool.call': [{ tool_use_id: string }, { result?: unknown; context?: string[]; isError?: true; deny?: string }];
  'session.append': [Origin & { message: { content: { tool_use_id?: string }[] } }, unknown];
  'tool.check': [{ input: { command?: string; dangerouslyDisableSandbox?: boolean }; agentId?: string }, Permission];
  'ui.render': [{ props: { bodyColumns: number; hasSurvey?: boolean }; viewport?: { columns: number } }, JSX.Element];
}

type Hook<Name extends keyof Events> = (
  $: Client,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Events[Name][1] | Promise<Events[Name][1]>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): unknown;
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Name>): unknown;
}
