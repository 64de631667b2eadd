import { BadInput } from '../base/errors.ts';
import type { Problem } from '../base/problem.ts';
import { SessionClaims } from '../claims/session-claims.ts';
import { nameOf } from '../policy/waiting.ts';
import type { Project } from '../project/project.ts';
import { type Standing, standingOf } from '../project/standing.ts';
import type { Branch } from '../repo/branch.ts';
import { taskIdIn } from '../repo/names.ts';
import { activeRun } from '../workflow/active-run.ts';
import type { Module } from './api.ts';
import { dispatch } from './dispatch.ts';
import { isShielded, untrustedKeys } from './seats.ts';
import { type TrialChange, trialChanges } from './trial-changes.ts';
import { gatesOf } from './user-gates/gates.ts';
import { type ListedGate, listGates } from './user-gates/listing.ts';

export interface Status extends Standing {
  root: string;
  /** Null outside git. */
  branch: Branch | null;
  spec: string | null;
  task: string | null;
  workflow: { name: string; step: string; missing: Problem[] } | null;
  trusted: boolean;
  /** Keys of the project's policy that cannot weaken the guards until it is trusted. */
  untrusted: string[];
  /** Settings that loosen the base's policy, and do not count until a person accepts them. */
  waiting: string[];
  /** The rules and modules that were added to the built-in gates. */
  own: ListedGate[];
  /** What the gates would say now to a change of each kind, tried on `path`. */
  changes: TrialChange[];
}

export async function statusOf(project: Project, modules: readonly Module[]): Promise<Status> {
  const { root, checkout, loaded } = project;
  const standing = standingOf(project);
  if (loaded.broken) {
    const outcome = standing.off ? 'but strut is off' : 'so every change is refused';
    throw new BadInput(`The policy cannot be read, ${outcome}.\n${loaded.broken.cause}`);
  }
  const [branch, spec, run, changes] = await Promise.all([
    checkout?.branch(),
    checkout?.spec(),
    activeRun(project),
    trialChanges(project, (event) => dispatch(event, project.workspace, modules)),
  ]);
  const gates = await gatesOf(project, modules);
  return {
    root,
    branch: branch ?? null,
    spec: spec?.document ?? null,
    task: taskIdIn(branch?.name ?? '') ?? (await new SessionClaims(project, undefined).own()) ?? null,
    workflow: run ? { name: run.name, step: run.step.id, missing: await run.missing() } : null,
    ...standing,
    trusted: await project.isTrusted(),
    untrusted: await untrustedKeys(project, gates.filter(isShielded)),
    waiting: project.waiting.map(nameOf),
    own: await listGates(
      project,
      gates.filter(({ own }) => own),
    ),
    changes,
  };
}
