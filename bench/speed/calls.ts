import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Answer } from '../../tests/support/hook-answer.ts';
import { fireInstalled, type Payload } from '../../tests/support/installed-hooks.ts';
import type { BenchContext } from './context.ts';

export interface Call {
  event: string;
  fields?: object;
  /** `pass` if left out. */
  verdict?: Answer['decision'];
}

const toolCall = (tool_name: string, tool_input: object): Call => ({
  event: 'PreToolUse',
  fields: { tool_name, tool_input, tool_use_id: randomUUID() },
});

export const bash = (command: string): Call => toolCall('Bash', { command });
export const readOnly = (round: number): Call => bash(`git status --short | head -${round + 1}`);
export const refused = (): Call => ({ ...bash('git push --force origin main'), verdict: 'deny' });
export const read = (dir: string, path: string): Call => toolCall('Read', { file_path: join(dir, path) });
export const write = (dir: string, path: string, content: string): Call =>
  toolCall('Write', { file_path: join(dir, path), content });

/** Code that differs from line to line and from seed to seed, so that no cache of results helps. */
export function sourceText(seed: number, bytes = 1024): string {
  let text = '';
  for (let n = 0; text.length < bytes; n++) {
    text += `export const price${n} = (items) => total(items, 'rate ${seed}') * ${n}; // with tax\n`;
  }
  return text;
}

export const sourceWrite = (dir: string, round: number): Call => write(dir, `src/part${round}.js`, sourceText(round));

export const taskList = (count: number): string =>
  Array.from({ length: count }, (_, n) => `- [ ] T${String(n + 1).padStart(3, '0')} Build part ${n + 1}\n`).join('');

export function assertVerdict({ event, verdict = 'pass' }: Call, { decision, text }: Answer): void {
  assert(decision === verdict, `${event} got ${decision}, not ${verdict}. ${text}`);
}

/** One client's session in a project. */
export class Session {
  readonly #id = randomUUID();
  readonly env: Record<string, string>;

  constructor(
    bench: BenchContext,
    readonly home: string,
    readonly dir = bench.project().dir,
  ) {
    this.env = {
      CLAUDECODE: '1',
      CLAUDE_PID: bench.clientPid(),
      CLAUDE_PROJECT_DIR: dir,
      CLAUDE_CODE_SESSION_ID: this.#id,
    };
  }

  payload({ event, fields }: Call): Payload {
    return { session_id: this.#id, cwd: this.dir, hook_event_name: event, ...fields };
  }

  /** Calls the hook in the HOME's settings, and checks its verdict. */
  async fire(call: Call): Promise<void> {
    assertVerdict(call, await fireInstalled(this.home, this.payload(call), this.env));
  }
}

/** The two calls that make up most of a session. */
export const USUAL_CALLS: Record<string, (session: Session, round: number) => Promise<void>> = {
  'read-only command': (session, round) => session.fire(readOnly(round)),
  'source write': (session, round) => session.fire(sourceWrite(session.dir, round)),
};
