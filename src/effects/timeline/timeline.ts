import type { Project } from '../../project/project.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { type Effect, type FileEffect, isFileEffect } from '../effect.ts';
import { type GitEffect, isGitEffect } from '../git-effect.ts';
import type { ChangeSet } from './changes.ts';
import { type FileOperation, fileOperationsOf, toFileChange } from './edits.ts';
import { SimulatedIndex } from './simulated-index.ts';

export interface GitStep {
  effect: GitEffect;
  /** As it would be just before the effect. */
  checkout: Checkout;
  /** For `stage`: the paths whose content it adds. */
  staged?: string[];
}

export interface Timeline {
  changes: ChangeSet[];
  steps: GitStep[];
}

/** Each beat costs a look at all the files before it. Past this many, only git's steps part one from the next. */
const MAX_SEPARATE_BEATS = 100;
const NEED_NO_FILES: GitEffect['kind'][] = ['push', 'delete-branch'];

/** Plays a call's effects in order, so that each is judged in the state that the earlier ones leave. */
export async function simulateEffects(project: Project, effects: readonly Effect[]): Promise<Timeline> {
  const timeline: Timeline = { changes: [], steps: [] };
  const beats = await beatsOf(project, effects);
  const paths = beats.flatMap((beat) => (Array.isArray(beat) ? beat.map(({ path }) => path) : []));
  let { checkout } = project;
  const staging = checkout && new SimulatedIndex(checkout);
  const worktree = paths.length ? checkout?.worktree : undefined;
  // The gates will want all three, and git can answer them side by side.
  const [ignored = new Set<string>()] = await Promise.all([
    worktree?.ignores.filterIgnored(paths),
    worktree?.refs(),
    worktree?.conflicts(),
  ]);

  for (const beat of beats) {
    if (Array.isArray(beat)) {
      const edits = await Promise.all(beat.map((touch) => toFileChange(project, checkout, touch, ignored)));
      const seenByGit = edits.filter(({ change }) => change.class);
      checkout = checkout?.withFiles(seenByGit.map(({ change, pending }) => [change.path, pending]));
      for (const { change } of seenByGit) staging?.markChanged(change.path);
      timeline.changes.push({ via: 'edit', checkout, files: edits.map(({ change }) => change) });
    } else if (checkout && staging) {
      const staged = beat.kind === 'stage' ? await staging.stage(checkout, beat) : undefined;
      timeline.steps.push({ effect: beat, checkout, staged });
      if (beat.kind === 'switch') checkout = await checkout.withBranch(beat.branch, beat);
      if (beat.kind !== 'commit') continue;
      timeline.changes.push({ via: 'commit', checkout, files: await staging.commit(checkout, beat) });
      checkout = await checkout.withCommit();
    } else if (project.bareCheckout && NEED_NO_FILES.includes(beat.kind)) {
      timeline.steps.push({ effect: beat, checkout: project.bareCheckout });
    }
  }
  return timeline;
}

/** Files that one program changes are judged together, so a patch may bring its own tests. */
async function beatsOf(project: Project, effects: readonly Effect[]): Promise<(FileOperation[] | GitEffect)[]> {
  const beats: (FileEffect[] | GitEffect)[] = [];
  let open: FileEffect[] | undefined;
  for (const effect of effects) {
    if (isFileEffect(effect)) {
      if (!open) {
        open = [];
        beats.push(open);
      }
      open.push(effect);
    } else if (effect.kind !== 'read') {
      if (isGitEffect(effect) || beats.length < MAX_SEPARATE_BEATS) open = undefined;
      if (isGitEffect(effect)) beats.push(effect);
    }
  }
  const touches = async (batch: FileEffect[]) =>
    (await Promise.all(batch.map((effect) => fileOperationsOf(project, effect)))).flat();
  return Promise.all(beats.map((beat) => (Array.isArray(beat) ? touches(beat) : beat)));
}
