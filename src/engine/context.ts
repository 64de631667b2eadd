import { describeProtectedRemoval } from '../../modules/danger/protected-paths.ts';
import { SessionMemory } from '../../modules/memory/session-memory.ts';
import { type Effect, isFileEffect } from '../effects/effect.ts';
import type { FileChange } from '../effects/timeline/changes.ts';
import { planPushes } from '../effects/timeline/pushes.ts';
import { simulateEffects } from '../effects/timeline/timeline.ts';
import type { Project } from '../project/project.ts';
import type { FileClass } from '../project/repo/file-class.ts';
import { lazy } from '../shared/lazy.ts';
import { loadActiveRun } from '../workflow/active-run.ts';
import { Checks } from '../workflow/checks/checks.ts';
import { SessionClaims } from '../workflow/claims/session-claims.ts';
import type { HookEvent } from './event.ts';
import type { CheckContext } from './gate.ts';
import { TurnActivity } from './turn-activity.ts';

export type GateContext = Omit<CheckContext, 'options'>;

/** What all modules share while they judge one event in one project. */
export function createGateContext(
  event: HookEvent,
  project: Project,
  effects: readonly Effect[],
  allEffects: readonly Effect[],
): GateContext {
  const timeline = lazy(() => simulateEffects(project, effects));
  const changes = async () => (await timeline()).changes;
  const steps = async () => (await timeline()).steps;
  const workflow = lazy(() => loadActiveRun(project));
  return {
    event,
    project,
    effects,
    allEffects,
    changes,
    gitSteps: steps,
    describeProtectedRemoval: (removals) => describeProtectedRemoval(project.workspace, removals),
    pushes: lazy(async () => planPushes(await steps())),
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
    pipelineFileChanges: lazy(async () => {
      const running = effects.some(isFileEffect) ? await workflow() : undefined;
      return (
        running &&
        new (await import('../workflow/contracts/pipeline-file-changes.ts')).PipelineFileChanges(
          project,
          running,
          effects,
        )
      );
    }),
    turn: new TurnActivity(project.workspace, event.session),
    memory: new SessionMemory(project, event.session),
    findSecrets: async (text, path) => (await import('../shared/secrets/scan.ts')).findSecrets(text, path),
    findCiScan: async (tree) => (await import('../shared/secrets/ci-scan.ts')).findCiScan(tree),
  };
}
