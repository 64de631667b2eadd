// Masks a tool's result for the hooks module.
import secretMask from '../../modules/secret-mask/index.ts';
import { maskOutput } from '../../modules/secret-mask/mask-output.ts';
import { type ResidentState, Workspace } from '../project/workspace.ts';
import { type Caller, claudeDir } from '../shared/caller.ts';
import { isWithin, readText, resolveRealPath } from '../shared/files.ts';
import { writeFileAtomic } from '../shared/write-files.ts';
import { EMPTY_REPLY, type HookReply } from './claude-code/reply.ts';
import type { MaskedTexts, MaskRequest } from './link-protocol.ts';

export async function answerMaskRequest(
  { cwd, texts, file }: MaskRequest,
  caller: Caller,
  resident?: ResidentState,
): Promise<HookReply> {
  const workspace = new Workspace({ ...caller, cwd }, resident);
  // The saved output lies beside the transcript, and is kept as long.
  const saved =
    file && isWithin(resolveRealPath(claudeDir(caller.env)), resolveRealPath(file)) ? readText(file) : undefined;
  const masked = await maskOutput(secretMask, workspace, [...texts, saved ?? ''], resident?.cache);
  if (file && saved && masked.at(-1) !== saved) writeFileAtomic(file, masked.at(-1) ?? '');
  const changes: MaskedTexts = texts.map((text, at) => (masked[at] === text ? null : (masked[at] ?? '')));
  return changes.some((text) => text !== null) ? { ...EMPTY_REPLY, stdout: JSON.stringify(changes) } : EMPTY_REPLY;
}
