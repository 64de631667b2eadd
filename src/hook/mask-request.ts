// Masks a tool's result for the hooks module.
import secretMask from '../../modules/secret-mask/index.ts';
import { secretsToMask } from '../../modules/secret-mask/secrets-to-mask.ts';
import { type ResidentState, Workspace } from '../project/workspace.ts';
import { type Caller, claudeDir } from '../shared/caller.ts';
import { isWithin, readText, resolveRealPath } from '../shared/files.ts';
import { MASK, maskSpans, rangesBetween } from '../shared/secrets/mask.ts';
import { writeFileAtomic } from '../shared/write-files.ts';
import { EMPTY_REPLY, type HookReply } from './claude-code/reply.ts';
import type { MaskReply, MaskRequest } from './link-protocol.ts';

export async function answerMaskRequest(
  { cwd, texts, file }: MaskRequest,
  caller: Caller,
  resident?: ResidentState,
): Promise<HookReply> {
  const workspace = new Workspace({ ...caller, cwd }, resident);
  // The saved output lies beside the transcript, and is kept as long.
  const saved =
    file && isWithin(resolveRealPath(claudeDir(caller.env)), resolveRealPath(file)) ? readText(file) : undefined;
  const [inFile = [], ...inTexts] = await secretsToMask(
    secretMask,
    workspace,
    [saved ?? '', ...texts],
    resident?.cache,
  );
  if (file && saved && inFile.length) writeFileAtomic(file, maskSpans(saved, inFile));
  if (inTexts.every((spans) => !spans.length)) return EMPTY_REPLY;
  const reply: MaskReply = { mask: MASK, kept: texts.map((text, at) => rangesBetween(text, inTexts[at] ?? [])) };
  return { ...EMPTY_REPLY, stdout: JSON.stringify(reply) };
}
