import { randomUUID } from 'node:crypto';
import { builtInGates } from '../../modules/index.ts';
import { handleHook } from '../../src/hook/handle-hook.ts';
import { decodeUtf8 } from '../../src/shared/files.ts';
import { bareEnv } from '../support/environment.ts';
import { readAnswer } from '../support/hook-answer.ts';
import type { Scene } from '../support/scene.ts';
import { exec } from '../support/scratch.ts';

export const payloadOf = ({ dir, session }: Scene, event: string, fields: object) =>
  `\ufeff${JSON.stringify({
    conversation_id: session,
    generation_id: randomUUID(),
    hook_event_name: event,
    cursor_version: '3.11.25',
    workspace_roots: [dir],
    cwd: '',
    ...fields,
  })}`;

/** Cursor starts a person's hooks in their own folder, not in the project. */
export async function send({ home }: Scene, input: string, [program, ...args]: string[] = []) {
  const output = program
    ? await exec(program, args, { home, input })
    : await handleHook(decodeUtf8(Buffer.from(input)), { cwd: home, env: bareEnv(home) }, builtInGates);
  return { ...readAnswer(output), ...output, own: JSON.parse(output.stdout || '{}') };
}

export const call = (tool_name: string, tool_input: unknown) => ({ tool_name, tool_input, tool_use_id: randomUUID() });
