// strut cannot read what a script or an unknown program will change. So it takes a snapshot of the files before such a
// call, and afterwards puts the changes through the gates.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isFileEffect } from '../../effects/effect.ts';
import type { ProjectFinder } from '../../project/project.ts';
import { stashTip } from '../../project/repo/reflog.ts';
import { takeSnapshot } from '../../project/snapshot.ts';
import { SessionNotes } from '../../project/store/session-notes.ts';
import { explainStoreError } from '../../project/store/store-errors.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { shortHash } from '../../shared/hash.ts';
import type { DispatchResult } from '../dispatch.ts';
import type { HookEvent } from '../event.ts';
import type { DryRun, GateContext } from '../gate.ts';
import { backUpOverwrittenFiles, createBackupWriter } from './backup-overwritten.ts';
import type { DryRunActions, PreCallSnapshot } from './undeclared-changes.ts';
import { checkUndeclaredChanges, findUndeclaredChanges } from './undeclared-changes.ts';

/** In strut's folder. After a call, the hook entry starts strut only if its session has a note here. */
export const POST_CHECK_FOLDER = 'watching';

/** A made-up source file, for asking whether one could be written now. */
const PROBE_FILE = 'strut-probe.js';

/** The notes that one session leaves before a call, for itself after that call. */
export const postCheckNotes = <Note>({ store, caller }: ProjectFinder, session = '') =>
  new SessionNotes<Note>(store.dir, POST_CHECK_FOLDER, caller.env[CLIENT_ENV.sessionId] ?? session);

/** A snapshot is costly, so it is taken only where some change could be refused or could harm the person's files. */
async function needsSnapshot({ project, effects, workflow }: GateContext, dryRun: DryRunActions): Promise<boolean> {
  const { loadedPolicy, policy, checkout, root } = project;
  if (loadedPolicy.broken || !effects.some((effect) => effect.kind === 'run' && effect.opaque)) return false;
  if ((await workflow().catch(() => undefined))?.limitsWrites) return true;
  if (!checkout) return false;
  if ((await checkout.excludedFiles()).size > 0) return true;
  // A made-up file cannot show what users' modules and path rules would refuse.
  if (loadedPolicy.modulesHome) return true;
  if (policy.rules.some(({ paths, generated, mode }) => paths && !generated && mode !== 'off')) return true;
  // After a switch of branch, the program runs under other rules than those that hold now.
  if (effects.some(({ kind }) => kind === 'switch')) return true;
  return (await dryRun([{ type: 'write', path: join(root, PROBE_FILE) }])).length > 0;
}

async function snapshotBefore({ project, effects }: GateContext, backups: string): Promise<PreCallSnapshot[]> {
  const worktree = project.checkout?.worktree;
  const [snapshot, stash] = await Promise.all([
    takeSnapshot(project, await createBackupWriter(project, backups)),
    worktree && stashTip(worktree),
  ]);
  if (!snapshot) return [];
  const usesStash = effects.some((it) => it.kind === 'run' && it.name === 'git' && it.argv.includes('stash'));
  const merges = effects.some(({ kind }) => kind === 'merge');
  const judged = effects.filter(isFileEffect).flatMap((it) => [it.path, ...('from' in it ? [it.from] : [])]);
  return [{ root: project.root, snapshot, stash, usesStash, merges, judged }];
}

/** Takes the snapshot before a call, and adds to the verdict after it. Resolves to notices for the person. */
export async function runPostCheck(
  { name, session, cwd, agent, tool }: HookEvent,
  workspace: ProjectFinder,
  { verdict, projects }: DispatchResult,
  dryRunEvent: DryRun,
): Promise<string[]> {
  if (!session) return [];
  const { dir } = workspace.store;
  const notes = postCheckNotes<PreCallSnapshot[]>(workspace, session);
  // Not among the session's notes, since the hook entry takes any file there as a reason to start strut.
  const backups = join(dir, POST_CHECK_FOLDER, `copies-${shortHash(session)}`);
  const callId = tool?.callId && shortHash(tool.callId);
  const notices: string[] = [];
  const dryRun: DryRunActions = async (actions) =>
    (await dryRunEvent({ name: 'PreToolUse', session, cwd, agent, unseen: true, tool: { name: 'Write', actions } }))
      .findings;

  async function report(before: PreCallSnapshot): Promise<void> {
    const project = await workspace.projectAt(before.root);
    const excluded = await project.checkout?.excludedFiles();
    const notice = excluded?.size && (await backUpOverwrittenFiles(project, before.snapshot, backups));
    if (notice) {
      notices.push(notice);
      verdict.notes.push(`strut has told the person: "${notice}" If your command did it, say so.`);
    }
    const changed = (await findUndeclaredChanges(project, before)).filter((path) => !excluded?.has(path));
    const found = await checkUndeclaredChanges(project, changed, dryRun);
    verdict.findings.push(...found);
    if (found.length && verdict.decision !== 'deny') verdict.decision = found[0]?.mode === 'block' ? 'deny' : 'warn';
  }

  try {
    if (name === 'SessionEnd') {
      notes.clear();
      rmSync(backups, { force: true, recursive: true });
    } else if (callId && name === 'PreToolUse' && verdict.decision !== 'deny') {
      const snapshots: PreCallSnapshot[] = [];
      for (const { context } of projects)
        if (await needsSnapshot(context, dryRun)) snapshots.push(...(await snapshotBefore(context, backups)));
      if (snapshots.length) notes.add(callId, snapshots);
    } else if (callId && name.startsWith('PostToolUse')) {
      const snapshots = notes.read(callId) ?? [];
      notes.remove(callId);
      for (const before of snapshots) await report(before);
    }
  } catch (error) {
    notices.unshift(`strut could not watch what this command changes: ${explainStoreError(error, dir)}`);
  }
  return notices;
}
