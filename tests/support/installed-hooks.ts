// Calls the hooks in a HOME's settings.json the way Claude Code does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Answer, readAnswer } from './hook-answer.ts';
import { exec } from './programs.ts';

interface Group {
  matcher?: string;
  hooks: { command: string; args?: string[] }[];
}

export interface Payload {
  hook_event_name: string;
  cwd: string;
  tool_name?: string;
  [field: string]: unknown;
}

/** The answer of the one installed hook that the event matches, or a pass if there is none. */
export async function fireInstalled(home: string, payload: Payload, env: Record<string, string> = {}): Promise<Answer> {
  const settings = JSON.parse(readFileSync(join(home, '.claude', 'settings.json'), 'utf8'));
  const groups: Group[] = settings.hooks?.[payload.hook_event_name] ?? [];
  const [hook] = groups
    .filter(
      ({ matcher }) => !matcher || matcher === '*' || new RegExp(`^(?:${matcher})$`).test(payload.tool_name ?? ''),
    )
    .flatMap((group) => group.hooks);
  if (!hook) return readAnswer({ code: 0, stdout: '', stderr: '' });
  const [program, args] = hook.args ? [hook.command, hook.args] : ['/bin/sh', ['-c', hook.command]];
  const input = `${JSON.stringify(payload)}\n`;
  return readAnswer(await exec(program, args, { home, cwd: payload.cwd, env: { CLAUDECODE: '1', ...env }, input }));
}
