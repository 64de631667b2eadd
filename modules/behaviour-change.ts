// What the order gates share: finding the change to source that needs a spec and a test.

import { tmpdir } from 'node:os';
import type { ChangeSet, FileChange } from '../src/effects/timeline/changes.ts';
import type { HookEvent } from '../src/engine/event.ts';
import type { CheckContext } from '../src/engine/gate.ts';
import {
  isExemptFile,
  isUsedElsewhere,
  keepsBehaviour,
  natureOf,
  ownChange,
} from '../src/project/repo/behaviour/harmless-change.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { getOrCompute } from '../src/shared/lazy.ts';

type Changes = Required<ChangeSet>;

/** After a program has run, the file on disk is the new text. The last commit's is then the nearest to the old. */
async function textBefore({ unseen }: HookEvent, checkout: Checkout, file: FileChange): Promise<string> {
  if (!unseen) return file.before();
  const { commit } = await checkout.head();
  return (commit && (await checkout.worktree.textAt(commit, file.path))) ?? '';
}

/** Whether a change only adds, edits or removes lines that log. */
export async function onlyLogs(event: HookEvent, checkout: Checkout, file: FileChange): Promise<boolean> {
  const after = file.action === 'write' ? await file.after() : undefined;
  if (after === undefined) return false;
  return (await natureOf(file.path, await textBefore(event, checkout, file), after)).kind === 'logging';
}

async function isHarmless(event: HookEvent, { via, checkout }: Changes, file: FileChange): Promise<boolean> {
  const { path, action } = file;
  // What a formatter really did is judged at the commit.
  if (action.startsWith('move') || file.reformats) return true;
  if (await isExemptFile(checkout, path, { inCi: event.sender === 'ci' })) return true;
  const after = action === 'delete' ? '' : await file.after();
  if (after === undefined) return false;
  const base = await checkout.base();
  const onBase = (base && (await checkout.worktree.textAt(base, path))) ?? '';
  const own = await ownChange(checkout, { path, before: onBase, after });
  if (action === 'delete') return own.before === '' || !(await isUsedElsewhere(checkout, path));
  // To go back to what the branch began with is harmless too.
  for (const before of new Set([await textBefore(event, checkout, file), own.before]))
    if (await keepsBehaviour(checkout, { path, before, after })) return true;
  return via === 'edit' && onlyLogs(event, checkout, file);
}

const judged = new WeakMap<FileChange, Promise<boolean>>();

/** The first of these changes to source that needs a spec and a test. It parses files, so ask only if one is missing. */
export async function findBehaviourChange(event: HookEvent, changes: Changes): Promise<FileChange | undefined> {
  for (const file of changes.files)
    if (!(await getOrCompute(judged, file, () => isHarmless(event, changes, file)))) return file;
}

const SCRATCH = 'A throw-away script belongs in the scratch folder,';

/** For a new file, a sentence on where a throw-away script can go. Only the first gate to refuse says it. */
export async function scratchHint(
  { event, project, earlierFindings = [] }: CheckContext,
  { via }: Changes,
  file: FileChange,
): Promise<string> {
  const isSaid = earlierFindings.some(({ problem }) => problem.includes(SCRATCH));
  if (
    isSaid ||
    via !== 'edit' ||
    event.unseen ||
    file.class !== 'source' ||
    file.action !== 'write' ||
    (await file.before())
  )
    return '';
  return ` ${SCRATCH} \`${project.caller.env.TMPDIR || tmpdir()}\`.`;
}
