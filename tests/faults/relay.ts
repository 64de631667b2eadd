import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect } from 'vitest';
import { findRunningResident, stopResident } from '../../src/hook/resident/address.ts';
import { bareEnv } from '../support/environment.ts';
import { type Answer, readAnswer } from '../support/hook-answer.ts';
import { installedHome, put } from '../support/scratch.ts';

export const WAYS = ['cold', 'resident'] as const;

interface Sending {
  event?: string;
  cwd?: string;
  env?: Record<string, string>;
  keepOpen?: boolean;
}

export const toolCall = (cwd: string, tool_name: unknown, tool_input: unknown, more = {}): string =>
  `${JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 'tab', cwd, tool_name, tool_input, ...more })}\n`;

/** The installed hook script, for the tests of one `describe`. It takes any bytes. */
export class Relay {
  home = '';

  constructor(way: (typeof WAYS)[number], mayBeReplaced = false) {
    let first: Relay['resident'];
    beforeAll(async () => {
      this.home = await installedHome();
      if (way === 'cold') return void put(this.dir, { 'policy.yml': 'resident: { enabled: false }' });
      await this.send('{"hook_event_name":"SessionStart"}', { event: 'SessionStart' });
      while (!this.resident) await new Promise((wake) => setTimeout(wake, 20));
      first = this.resident;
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

  async send(payload: string | Buffer, { event = 'PreToolUse', cwd, env, keepOpen }: Sending = {}): Promise<Answer> {
    const options = { cwd: cwd ?? this.home, env: { ...bareEnv(this.home), CLAUDECODE: '1', ...env } };
    const child = spawn(join(this.dir, 'hook'), [event], { ...options, timeout: 60_000 });
    child.stdin.on('error', () => {}).write(payload);
    if (!keepOpen) child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    child.stdin.destroy();
    return readAnswer({ code, stdout, stderr });
  }

  bash(cwd: string, command: string, env?: Sending['env']): Promise<Answer> {
    return this.send(toolCall(cwd, 'Bash', { command }), { cwd, env });
  }
}
