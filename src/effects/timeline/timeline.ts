import type { Project } from '../../project/project.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { type Effect, type FileEffect, isFileEffect } from '../effect.ts';
import { type GitEffect, isGitEffect } from '../git-effect.ts';
import type { ChangeSet } from './changes.ts';
import { type FileOperation, fileOperationsOf, toFileChange } from './edits.ts';
import { SimulatedIndex } from './simulated-index.ts';

export interface GitStep {
  effect: GitEffect;
  /** The checkout as it would be just before the effect. */
  checkout: Checkout;
  /** For `stage`: the paths whose content it adds. */
  staged?: string[];
}

export interface Timeline {
  changes: ChangeSet[];
  steps: GitStep[];
}

/** Each batch copies the state of all earlier ones. After this many, only a git effect starts a new batch. */
const MAX_SEPARATE_BATCHES = 100;
/** The effects that are possible in a bare repository. */
const BARE_REPOSITORY_KINDS: GitEffect['kind'][] = ['push', 'delete-branch'];

/** Applies a call's effects in order, so that the gates check each against the state that the earlier ones leave. */
export async function simulateEffects(project: Project, effects: readonly Effect[]): Promise<Timeline> {
  const timeline: Timeline = { changes: [], steps: [] };
  const batches = await batchesOf(project, effects);
  const paths = batches.flatMap((batch) => (Array.isArray(batch) ? batch.map(({ path }) => path) : []));
  let { checkout } = project;
  const index = checkout && new SimulatedIndex(checkout);
  const worktree = paths.length ? checkout?.worktree : undefined;
  // The gates need all three, so run these git queries in parallel now. The worktree caches the answers.
  const [ignored = new Set<string>()] = await Promise.all([
    worktree?.ignores.filterIgnored(paths),
    worktree?.refs(),
    worktree?.conflicts(),
  ]);

  for (const batch of batches) {
    if (Array.isArray(batch)) {
      const edits = await Promise.all(batch.map((operation) => toFileChange(project, checkout, operation, ignored)));
      const seenByGit = edits.filter(({ change }) => change.class);
      checkout = checkout?.withFiles(seenByGit.map(({ change, pending }) => [change.path, pending]));
      for (const { change } of seenByGit) index?.markChanged(change.path);
      timeline.changes.push({ via: 'edit', checkout, files: edits.map(({ change }) => change) });
    } else if (checkout && index) {
      const staged = batch.kind === 'stage' ? await index.stage(checkout, batch) : undefined;
      timeline.steps.push({ effect: batch, checkout, staged });
      if (batch.kind === 'switch') checkout = await checkout.withBranch(batch.branch, batch);
      if (batch.kind === 'create-ref') checkout = await checkout.withRef(batch.name, batch.start);
      if (batch.kind === 'replay')
        checkout = (batch.commits ? await checkout.withCommit() : checkout).withReplays(batch.replays);
      if (batch.kind !== 'commit') continue;
      timeline.changes.push({ via: 'commit', checkout, files: await index.commit(checkout, batch) });
      checkout = await checkout.withCommit();
    } else if (project.bareCheckout && BARE_REPOSITORY_KINDS.includes(batch.kind)) {
      timeline.steps.push({ effect: batch, checkout: project.bareCheckout });
    }
  }
  return timeline;
}

/** Groups the file changes of one program into a batch, so that a patch can add code and its tests together. */
async function batchesOf(project: Project, effects: readonly Effect[]): Promise<(FileOperation[] | GitEffect)[]> {
  const batches: (FileEffect[] | GitEffect)[] = [];
  let current: FileEffect[] | undefined;
  for (const effect of effects) {
    if (isFileEffect(effect)) {
      if (!current) {
        current = [];
        batches.push(current);
      }
      current.push(effect);
    } else if (effect.kind !== 'read') {
      if (isGitEffect(effect) || batches.length < MAX_SEPARATE_BATCHES) current = undefined;
      if (isGitEffect(effect)) batches.push(effect);
    }
  }
  const operationsOf = async (batch: FileEffect[]) =>
    (await Promise.all(batch.map((effect) => fileOperationsOf(project, effect)))).flat();
  return Promise.all(batches.map((batch) => (Array.isArray(batch) ? operationsOf(batch) : batch)));
}
