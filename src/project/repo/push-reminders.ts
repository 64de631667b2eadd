// The branches that the agent has been told how to push. The list is in the git folder, so all worktrees share it.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreError } from '../../shared/errors.ts';
import { readText } from '../../shared/files.ts';
import { splitLines } from '../../shared/text.ts';
import type { Worktree } from './worktree.ts';

const listFile = ({ commonDir }: Worktree) => join(commonDir, 'strut-push-reminders');

export const wasRemindedToPush = (worktree: Worktree, branch: string): boolean =>
  splitLines(readText(listFile(worktree)) ?? '').includes(branch);

/** If this cannot be written, the reminder is only given again. */
export function recordPushReminder(worktree: Worktree, branch: string): void {
  if (!wasRemindedToPush(worktree, branch)) ignoreError(() => appendFileSync(listFile(worktree), `${branch}\n`));
}
