import type { HookEvent } from '../engine/event.ts';
import type { Caller } from '../shared/caller.ts';
import { BadInput } from '../shared/errors.ts';
import { tryParseJson } from '../shared/json.ts';
import { claudeCode } from './claude-code/adapter.ts';
import type { Client } from './client.ts';
import { cursor, isFromCursor } from './cursor.ts';
import { asJsonFields } from './json-fields.ts';
export const MAX_PAYLOAD_BYTES = 16 << 20;

/** Parses a hook's input, and finds out which client sent it. */
export function readPayload(text: string, caller: Caller): { client: Client; event: HookEvent | undefined } {
  if (Buffer.byteLength(text) > MAX_PAYLOAD_BYTES) {
    throw new BadInput('The call is larger than 16 MiB, the most that strut will judge. Make it in smaller parts.');
  }
  // Not the parser's own message, which quotes the payload and so may hold a secret.
  const json = tryParseJson(text);
  if (json === undefined)
    throw new BadInput(text.trim() ? 'The hook payload is not complete JSON.' : 'The hook payload is empty.');
  const payload = asJsonFields(json);
  const client = isFromCursor(payload) ? cursor : claudeCode;
  return { client, event: client.readEvent(payload, caller) };
}
