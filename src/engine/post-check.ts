// For programs whose effects strut cannot read: note the files before the call, and judge what changed after it.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isFileEffect } from '../effects/effect.ts';
import { stashTip } from '../project/repo/reflog.ts';
import { takeSnapshot } from '../project/snapshot.ts';
import { SessionNotes } from '../project/store/session-notes.ts';
import { explainStoreError } from '../project/store/store-errors.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { shortHash } from '../shared/hash.ts';
import { backUpOverwrittenFiles, createBackupWriter } from './backup-overwritten.ts';
import type { GateContext } from './context.ts';
import type { DispatchResult } from './dispatch.ts';
import type { HookEvent } from './event.ts';
import {
  checkUndeclaredChanges,
  type DryRunActions,
  findUndeclaredChanges,
  type PreCallSnapshot,
} from './undeclared-changes.ts';

/** In strut's folder. A hook entry looks here for its session, and starts nothing after a call that was not watched. */
export const POST_CHECK_FOLDER = 'watching';

/** Stands for any source file, when asking whether one could be written now. */
const STAND_IN = 'strut-probe.js';

async function needsWatching({ project, effects, workflow }: GateContext, trial: DryRunActions): Promise<boolean> {
  if (project.loadedPolicy.broken || !effects.some((effect) => effect.kind === 'run' && effect.opaque)) return false;
  const running = await workflow().catch(() => undefined);
  if (running?.limitsWrites) return true;
  if (!project.checkout) return false;
  if ((await project.checkout.excludedFiles()).size > 0) return true;
  // What a person's own gates refuse cannot be told from a stand-in.
  if (project.loadedPolicy.modulesHome) return true;
  if (project.policy.rules.some(({ paths, generated, mode }) => paths && !generated && mode !== 'off')) return true;
  // After a switch, the program runs under other rules than those that hold now.
  if (effects.some(({ kind }) => kind === 'switch')) return true;
  return (await trial([{ type: 'write', path: join(project.root, STAND_IN) }])).length > 0;
}

async function watchOn({ project, effects }: GateContext, copies: string): Promise<PreCallSnapshot[]> {
  const worktree = project.checkout?.worktree;
  const [snapshot, stash] = await Promise.all([
    takeSnapshot(project, await createBackupWriter(project, copies)),
    worktree && stashTip(worktree),
  ]);
  if (!snapshot) return [];
  const isStash = (effect: GateContext['effects'][number]) =>
    effect.kind === 'run' && effect.name === 'git' && effect.argv.includes('stash');
  return [
    {
      root: project.root,
      snapshot,
      stash,
      usesStash: effects.some(isStash),
      merges: effects.some(({ kind }) => kind === 'merge'),
      judged: effects
        .filter(isFileEffect)
        .flatMap((effect) => [effect.path, ...('from' in effect ? [effect.from] : [])]),
    },
  ];
}

/** Adds to a finished call's verdict what it changed unseen. `judge` is the dispatch that every call goes through. */
export async function withPostCheck(
  judgement: DispatchResult,
  scopes: GateContext[],
  judge: (event: HookEvent) => Promise<DispatchResult>,
): Promise<DispatchResult> {
  const [first] = scopes;
  if (!first?.event.session) return judgement;
  const { name, cwd, agent, tool } = first.event;
  const { session } = first.event;
  const { store, caller, workspace } = first.project;
  const { verdict } = judgement;
  const notes = new SessionNotes<PreCallSnapshot[]>(
    store.dir,
    POST_CHECK_FOLDER,
    caller.env[CLIENT_ENV.sessionId] ?? session,
  );
  // Beside the session's notes, since a hook entry takes any file among those for a call to look at.
  const copies = join(store.dir, POST_CHECK_FOLDER, `copies-${shortHash(session)}`);
  const notices: string[] = [];
  const callId = tool?.callId && shortHash(tool.callId);
  const isAfter = name === 'PostToolUse' || name === 'PostToolUseFailure';
  const trial: DryRunActions = async (actions) =>
    (await judge({ name: 'PreToolUse', session, cwd, agent, unseen: true, tool: { name: 'Write', actions } })).verdict
      .findings;

  async function report(): Promise<void> {
    for (const watch of (isAfter && callId && notes.read(callId)) || []) {
      const project = await workspace.projectAt(watch.root);
      const theirs = await project.checkout?.excludedFiles();
      const saved = theirs?.size ? await backUpOverwrittenFiles(project, watch.snapshot, copies) : [];
      notices.push(...saved);
      verdict.notes.push(
        ...saved.map((notice) => `strut has told the person: "${notice}" If your command did it, say so.`),
      );
      const found = await checkUndeclaredChanges(
        project,
        (await findUndeclaredChanges(project, watch)).filter((path) => !theirs?.has(path)),
        trial,
      );
      verdict.findings.push(...found);
      if (found.length > 0 && verdict.decision !== 'deny')
        verdict.decision = found[0]?.mode === 'block' ? 'deny' : 'warn';
    }
  }

  async function keepNotes(): Promise<void> {
    if (name === 'SessionEnd') {
      notes.clear();
      rmSync(copies, { force: true, recursive: true });
    }
    if (isAfter && callId) notes.remove(callId);
    if (name !== 'PreToolUse' || !callId || verdict.decision === 'deny') return;
    const watches: PreCallSnapshot[] = [];
    for (const facts of scopes) if (await needsWatching(facts, trial)) watches.push(...(await watchOn(facts, copies)));
    if (watches.length > 0) notes.add(callId, watches);
  }

  const failures = await failuresOf(report(), store.dir);
  return {
    ...judgement,
    runAfterHooks: async (later) => [
      ...failures,
      ...notices,
      ...(await failuresOf(keepNotes(), store.dir)),
      ...(await judgement.runAfterHooks(later)),
    ],
  };
}

const failuresOf = (work: Promise<void>, dir: string): Promise<string[]> =>
  work.then(
    () => [],
    (error) => [`strut could not watch what this command changes: ${explainStoreError(error, dir)}`],
  );
