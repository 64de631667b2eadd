// The gates that users add to the built-in ones.

import { activeOverrides } from '../../project/active-overrides.ts';
import type { CustomRule } from '../../project/policy/custom-rules.ts';
import type { Project } from '../../project/project.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import type { GateDefinition } from '../gate.ts';

/** Keeps each rule's compiled globs for as long as the resident keeps its policy. */
const ruleGates = new WeakMap<CustomRule, GateDefinition>();

async function rulesOf({ loadedPolicy }: Project): Promise<GateDefinition[]> {
  if (!loadedPolicy.policy.rules.length) return [];
  const { createRuleGate } = await import('./rule-gate.ts');
  return loadedPolicy.policy.rules.map((rule) => {
    const custom = { kind: 'rule', scope: loadedPolicy.global.rules.includes(rule) ? 'global' : 'project' } as const;
    return getOrCompute(ruleGates, rule, (): GateDefinition => ({ ...createRuleGate(rule), custom }));
  });
}

/** Skip loading user modules when strut is off or the policy is broken. */
async function modulesOf(project: Project, builtIn: readonly GateDefinition[]): Promise<GateDefinition[]> {
  const { modulesHome, broken } = project.loadedPolicy;
  if (!modulesHome || broken || activeOverrides(project).off) return [];
  return (await import('./module-gates.ts')).loadModuleGates(project, builtIn);
}

/** Every gate of a project, in the order of the lines in a refusal. */
export async function loadProjectGates(
  project: Project,
  builtIn: readonly GateDefinition[],
): Promise<readonly GateDefinition[]> {
  const custom = [...(await rulesOf(project)), ...(await modulesOf(project, builtIn))];
  if (!custom.length) return builtIn;
  // After the guards but before the other gates: advice on how to do something is no use if a rule forbids it.
  const at = builtIn.findIndex(({ guard }) => !guard);
  return builtIn.toSpliced(at < 0 ? builtIn.length : at, 0, ...custom);
}
