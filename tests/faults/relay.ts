import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { builtInGates } from '../../modules/index.ts';
import { handleHook } from '../../src/hook/handle-hook.ts';
import { findRunningResident, stopResident } from '../../src/hook/resident/address.ts';
import { bareEnv } from '../support/environment.ts';
import { type Answer, readAnswer } from '../support/hook-answer.ts';
import { installedHome, put } from '../support/scratch.ts';

/** The two ways in which the hook answers: in a new process for each call, or through the resident process. */
export const WAYS = ['cold', 'resident'] as const;

interface SendOptions {
  event?: string;
  cwd?: string;
  env?: Record<string, string>;
  keepOpen?: boolean;
  /** For a test that is not about the hook's process: a cold call is answered in this one, which saves starting Node. */
  mayRunInProcess?: boolean;
}

export const toolCall = (cwd: string, tool_name: unknown, tool_input: unknown, more = {}): string =>
  `${JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 'tab', cwd, tool_name, tool_input, ...more })}\n`;

/** Sends raw payloads to the installed hook script, for the tests of one `describe`. */
export class Relay {
  home = '';

  constructor(
    readonly way: (typeof WAYS)[number],
    mayBeReplaced = false,
  ) {
    let first: Relay['resident'];
    beforeAll(async () => {
      this.home = await installedHome();
      if (way === 'cold') return void put(this.dir, { 'policy.yml': 'resident: { enabled: false }' });
      await this.send('{"hook_event_name":"SessionStart"}', { event: 'SessionStart' });
      first = await vi.waitUntil(() => this.resident, { interval: 20, timeout: 60_000 });
    });
    afterAll(() => {
      const last = this.resident;
      stopResident(this.dir);
      if (!mayBeReplaced) expect(last, 'no fault ends the resident').toEqual(first);
    });
  }

  get dir(): string {
    return join(this.home, '.claude/strut');
  }

  get resident() {
    return findRunningResident(this.dir);
  }

  async send(payload: string | Buffer, how: SendOptions = {}): Promise<Answer> {
    const { event = 'PreToolUse', cwd, env, keepOpen, mayRunInProcess } = how;
    const options = { cwd: cwd ?? this.home, env: { ...bareEnv(this.home), CLAUDECODE: '1', ...env } };
    if (this.way === 'cold' && mayRunInProcess)
      return readAnswer(await handleHook(String(payload), options, builtInGates));
    const child = spawn(join(this.dir, 'hook'), [event], { ...options, timeout: 60_000 });
    child.stdin.on('error', () => {}).write(payload);
    if (!keepOpen) child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    child.stdin.destroy();
    return readAnswer({ code, stdout, stderr });
  }

  bash(cwd: string, command: string, how?: SendOptions): Promise<Answer> {
    return this.send(toolCall(cwd, 'Bash', { command }), { cwd, ...how });
  }
}
