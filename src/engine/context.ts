import { lazy } from '../base/lazy.ts';
import { Checks } from '../checks/checks.ts';
import { SessionClaims } from '../claims/session-claims.ts';
import { type Effect, isFileEffect } from '../effects/effect.ts';
import { Memory } from '../memory/memory.ts';
import type { FileChange } from '../project/changes.ts';
import type { Project } from '../project/project.ts';
import { pushesIn } from '../project/pushes.ts';
import { stakeOf } from '../project/stakes.ts';
import { play } from '../project/timeline.ts';
import type { FileClass } from '../repo/file-class.ts';
import { activeRun } from '../workflow/active-run.ts';
import type { Context } from './api.ts';
import type { HookEvent } from './event.ts';
import { Turn } from './turn.ts';

export type Facts = Omit<Context, 'options'>;

/** What all modules share while they judge one event in one project. */
export function factsOf(
  event: HookEvent,
  project: Project,
  effects: readonly Effect[],
  allEffects: readonly Effect[],
): Facts {
  const timeline = lazy(() => play(project, effects));
  const changes = async () => (await timeline()).changes;
  const steps = async () => (await timeline()).steps;
  const workflow = lazy(() => activeRun(project));
  return {
    event,
    project,
    effects,
    allEffects,
    changes,
    steps,
    stakeOf: (removals) => stakeOf(project.workspace, removals),
    pushes: lazy(async () => pushesIn(await steps())),
    async changesTo(...classes: FileClass[]) {
      const counts = (file: FileChange) => !file.resolvesConflict && file.class && classes.includes(file.class);
      return (await changes()).flatMap(({ via, checkout, files: all }) => {
        const files = all.filter(counts);
        return checkout && files.length ? [{ via, checkout, files }] : [];
      });
    },
    checks: new Checks(project),
    claims: new SessionClaims(project, event.session),
    workflow,
    handovers: lazy(async () => {
      const running = effects.some(isFileEffect) ? await workflow() : undefined;
      return running && new (await import('../workflow/contracts/handovers.ts')).Handovers(project, running, effects);
    }),
    turn: new Turn(project.workspace, event.session),
    memory: new Memory(project, event.session),
    findSecrets: async (text, path) => (await import('../secrets/scan.ts')).findSecrets(text, path),
    findCiScan: async (tree) => (await import('../secrets/ci-scan.ts')).findCiScan(tree),
  };
}
