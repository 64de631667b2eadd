// One session's state, and what the module does for the engine.
import type {
  ClientAgentResult,
  ClientCalls,
  DriveOptions,
  Outcome,
  Remote,
  RunView,
  SessionView,
} from '../../../../src/commands/session/protocol.ts';
import type { Client } from './client.d.ts';
import { askEngine } from './engine.ts';

export const PANE = 'strut';
const MIN_COLUMNS_BESIDE_CHAT = 144;

type AgentEnd = Pick<ClientAgentResult, 'reply' | 'failure'>;

export interface Session {
  run?: RunView;
  runFile?: string;
  /** The folder and the run file's time, when the view was last read. */
  stamp?: string;
  refreshed: Promise<void>;
  /** Set while this session drives the run. */
  driver?: { interrupt?(): Promise<void> };
  /** This session left the run waiting, so it goes on by itself once the person has decided in a terminal. */
  awaitsDecision?: boolean;
  /** The agents that the driver started, and what waits for the end of each. */
  agents: Map<string, ((end: AgentEnd) => void) | undefined>;
  allowed: string[];
  allowedForAgents?: RegExp;
  /** The pane shows the field for a rejection, which goes to this step. */
  rejection?: { to?: string };
}

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

function show($: Client, session: Session, { run, runFile }: SessionView): void {
  const isNew = run?.decision?.seen !== session.run?.decision?.seen;
  Object.assign(session, { run, runFile });
  $.ui.invalidate('ui.render');
  if (!isNew) return;
  session.rejection = undefined;
  // Without the keyboard, which the person may be using. In a narrow terminal it waits until they ask for it.
  void (run?.decision ? openPane($) : $.ui.close({ id: PANE })).catch(() => {});
}

/** `asked` is given if the person asked for it. Where there is no room beside the chat, it then takes the whole window. */
export function openPane($: Client, asked?: { columns: number }): Promise<unknown> {
  const focus = asked && { focus: true, closeOnEscape: true };
  const full = asked && asked.columns < MIN_COLUMNS_BESIDE_CHAT && { placement: 'full' as const };
  return $.ui.open({ id: PANE, title: 'waits for you', rows: 40, columns: 80, ...focus, ...full });
}

async function stampOf($: Client, { runFile }: Session): Promise<string> {
  const stats = runFile ? await $.fs.stat(runFile).catch(() => undefined) : undefined;
  return JSON.stringify([await $.session.cwd(), stats?.mtimeMs, stats?.size]);
}

/** Reads the view again if the run's file has changed, or with `always`. Calls take turns, so each ends with a fresh view. */
export function refresh($: Client, session: Session, always = false): Promise<void> {
  session.refreshed = session.refreshed.then(() => readView($, session, always)).catch(() => {});
  return session.refreshed;
}

/** A driver sends its own views. */
async function readView($: Client, session: Session, always: boolean): Promise<void> {
  const stamp = await stampOf($, session);
  if (session.driver || (!always && stamp === session.stamp)) return;
  session.stamp = stamp;
  // Before strut is set up, or after it is removed, there is nothing to show.
  const view = await askEngine($, 'view', []).catch(() => undefined);
  if (session.driver) return;
  show($, session, view ?? { runFile: session.runFile ?? '' });
  if (!session.awaitsDecision || view?.run?.decision) return;
  session.awaitsDecision = false;
  if (view?.run && !view.run.isBeingDriven) void drive($, session, {});
}

/** A plugin's agents have its name as a prefix, unless the person has an agent of that name. */
async function spawn(
  $: Client,
  { agent, model, title, prompt }: Parameters<ClientCalls['runAgent']>[0],
): Promise<string> {
  const failures: string[] = [];
  for (const subagentType of [agent, `strut:${agent}`]) {
    const started = await $.agent
      .spawn({ subagentType, model, description: title, prompt })
      .catch((error) => ({ agentId: undefined, deny: messageOf(error) }));
    if (started.agentId) return started.agentId;
    failures.push(started.deny ?? `${subagentType} did not start.`);
  }
  throw new Error(failures[0]);
}

function clientCalls($: Client, session: Session): Remote<ClientCalls> {
  const children: unknown[] = [];
  return {
    show: async (view) => show($, session, view),
    say: async (text) => $.ui.log(text),
    ask: (question, options) => $.ui.ask(question, { options, header: 'strut' }).catch(() => undefined),
    async runAgent(job) {
      const id = await spawn($, job);
      const end = await new Promise<AgentEnd>((resolve) => session.agents.set(id, resolve));
      session.agents.set(id, undefined);
      const { cost, usage = [] } = (await $.agent.list()).find((agent) => agent.id === id) ?? {};
      return { ...end, usd: cost?.usd ?? 0, models: usage.map(({ model }) => model) };
    },
    async stopAgent() {
      for (const [id, finish] of session.agents) {
        if (finish)
          await $.tool.call({ tool: 'TaskStop', task_id: id }).finally(() => finish({ failure: 'It was stopped.' }));
      }
    },
    isSandboxOn: async () => (await $.settings.read()).sandbox?.enabled === true,
    startSandboxed: async (argv, env) => children.push((await $.process.open({ argv, env, sandbox: true })).token) - 1,
    readSandboxed: (child) => $.process.read({ token: children[child] }),
    killSandboxed: (child) => $.process.signal({ token: children[child], signal: 'SIGKILL' }),
    checkPermission: (command) => $.tool.check({ tool: 'Bash', input: { command } }),
    async allow(commands, forAgents) {
      session.allowed = commands;
      session.allowedForAgents = forAgents ? new RegExp(forAgents) : undefined;
    },
  };
}

async function drive($: Client, session: Session, options: DriveOptions): Promise<void> {
  if (session.driver) return;
  const driver: Session['driver'] = {};
  Object.assign(session, { driver, awaitsDecision: false });
  if (options.change) Object.assign(session, { allowed: [], allowedForAgents: undefined });
  const listener = {
    calls: clientCalls($, session),
    onStart: (interrupt: () => Promise<void>) => Object.assign(driver, { interrupt }),
  };
  const { message } = await askEngine($, 'drive', [options, session.allowed], listener).catch((error) => ({
    message: messageOf(error),
  }));
  // If the engine was killed, its agent would work on with nobody to check it.
  await listener.calls.stopAgent().catch(() => {});
  session.driver = undefined;
  await refresh($, session, true);
  session.awaitsDecision = session.run?.decision !== undefined;
  for (const line of message.split('\n')) $.ui.log(line);
  void $.ui.notify(message).catch(() => {});
}

export const stop = async ({ driver }: Session): Promise<void> => driver?.interrupt?.();

/** Does what the engine made of the person's input. Resolves to a message, or undefined if the input was not for strut. */
export async function follow(
  $: Client,
  session: Session,
  asked: Promise<Outcome | undefined>,
): Promise<string | undefined> {
  const outcome = await asked.catch((error): Outcome => ({ message: messageOf(error) }));
  if (!outcome) return undefined;
  if (outcome.stop && !session.driver) return 'This session is driving no run.';
  if (outcome.stop) await stop(session);
  if (outcome.drive?.change && session.driver)
    return 'A run is under way in this session. `/run-strut --stop` stops it.';
  if (outcome.prompt) void $.prompt.submit({ text: outcome.prompt });
  // On a timer, so that the work outlives the hook or the press that started it.
  $.clock.after(0, () => (outcome.drive ? drive($, session, outcome.drive) : refresh($, session, true)));
  return outcome.message;
}
