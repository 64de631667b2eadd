import { type ActiveOverrides, activeOverrides } from '../project/active-overrides.ts';
import { describePolicyChange } from '../project/policy/unaccepted-changes.ts';
import type { Project } from '../project/project.ts';
import type { BranchInfo } from '../project/repo/branch.ts';
import { taskIdIn } from '../project/repo/branch-spec-names.ts';
import { type OrderExemption, orderExemption } from '../project/repo/order-exemption.ts';
import { branchSpec } from '../project/repo/specs/spec-finder.ts';
import { BadInput } from '../shared/errors.ts';
import type { Problem } from '../shared/problem.ts';
import { loadActiveRun } from '../workflow/active-run.ts';
import { SessionClaims } from '../workflow/claims/session-claims.ts';
import { type ListedGate, listGates } from './custom-gates/list-gates.ts';
import { loadProjectGates } from './custom-gates/project-gates.ts';
import { createDryRun } from './dispatch.ts';
import type { GateDefinition } from './gate.ts';
import { needsTrustToLoosen, untrustedPolicyKeys } from './gate-config.ts';
import { type ChangeProbe, runChangeProbes } from './probe-changes.ts';

export interface ProjectStatus extends ActiveOverrides {
  root: string;
  /** Null outside git. */
  branch: BranchInfo | null;
  /** Why the gates that keep work in order do not apply here. */
  exemption: OrderExemption | null;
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
  changes: ChangeProbe[];
}

export async function getProjectStatus(project: Project, modules: readonly GateDefinition[]): Promise<ProjectStatus> {
  const { root, checkout, loadedPolicy } = project;
  const overrides = activeOverrides(project);
  if (loadedPolicy.broken) {
    const outcome = overrides.off ? 'but strut is off' : 'so every change is refused';
    throw new BadInput(`The policy cannot be read, ${outcome}.\n${loadedPolicy.broken.cause}`);
  }
  const [branch, spec, run, changes] = await Promise.all([
    checkout?.branch(),
    branchSpec(checkout),
    loadActiveRun(project),
    runChangeProbes(project, createDryRun(project.workspace, modules)),
  ]);
  const gates = await loadProjectGates(project, modules);
  const customGates = gates.filter(({ custom }) => custom);
  return {
    root,
    branch: branch ?? null,
    exemption: (await orderExemption(checkout)) ?? null,
    spec: spec?.document ?? null,
    task: taskIdIn(branch?.name ?? '') ?? (await new SessionClaims(project, undefined).heldTaskId()) ?? null,
    workflow: run ? { name: run.name, step: run.step.id, missing: await run.unmetRequirements() } : null,
    ...overrides,
    trusted: await project.isTrusted(),
    untrusted: await untrustedPolicyKeys(project, gates.filter(needsTrustToLoosen)),
    waiting: project.unacceptedChanges.map(describePolicyChange),
    own: await listGates(project, customGates),
    changes,
  };
}
