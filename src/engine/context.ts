import type { Effect } from '../effects/effect.ts';
import type { FileChange } from '../effects/timeline/changes.ts';
import { findLosses } from '../effects/timeline/losses.ts';
import { planPushes } from '../effects/timeline/pushes.ts';
import { simulateEffects } from '../effects/timeline/timeline.ts';
import type { Policy } from '../project/policy/policy.ts';
import type { Project } from '../project/project.ts';
import { lazy } from '../shared/lazy.ts';
import { loadActiveRun } from '../workflow/active-run.ts';
import { Checks } from '../workflow/checks/checks.ts';
import { SessionClaims } from '../workflow/claims/session-claims.ts';
import type { HookEvent } from './event.ts';
import type { GateContext } from './gate.ts';
export function createGateContext(
  event: HookEvent,
  project: Project,
  effects: readonly Effect[],
  allEffects: readonly Effect[],
): GateContext {
  const timeline = lazy(() => simulateEffects(project, effects));
  const changes = async () => (await timeline()).changes;
  const gitSteps = async () => (await timeline()).steps;
  return {
    event,
    project,
    effects,
    allEffects,
    changes,
    gitSteps,
    losses: lazy(() => findLosses(project, effects)),
    pushes: lazy(async () => planPushes(await gitSteps())),
    async changesTo(...classes) {
      const counts = (file: FileChange) => !file.resolvesConflict && file.class && classes.includes(file.class);
      return (await changes()).flatMap(({ via, checkout, files: all }) => {
        const files = all.filter(counts);
        return checkout && files.length ? [{ via, checkout, files }] : [];
      });
    },
    checks: new Checks(project),
    claims: new SessionClaims(project, event.session),
    workflow: lazy(() => loadActiveRun(project)),
  };
}

/** The same event, as it would be under another policy. */
export const withPolicy = ({ event, project, effects, allEffects }: GateContext, policy: Policy): GateContext =>
  createGateContext(event, project.withPolicy(policy), effects, allEffects);
