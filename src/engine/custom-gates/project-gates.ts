// The gates that a person adds to the built-in ones.

import { activeOverrides } from '../../project/active-overrides.ts';
import type { CustomRule } from '../../project/policy/custom-rules.ts';
import type { Project } from '../../project/project.ts';
import type { GateDefinition } from '../gate.ts';

export interface CustomGateInfo {
  kind: 'rule' | 'module';
  scope: 'global' | 'project';
  /** The rest is for modules. */
  file?: string;
  /** It is not loaded, because no person has trusted the project as it is now. */
  untrusted?: boolean;
  /** Why it did not load. */
  fault?: string;
}

export interface Gate extends GateDefinition {
  /** Absent for a built-in gate. */
  custom?: CustomGateInfo;
}

/** A policy's rules live as long as the resident keeps that policy, and so do their compiled globs. */
const made = new WeakMap<CustomRule, Gate>();

async function rulesOf({ loadedPolicy: loaded }: Project): Promise<Gate[]> {
  if (!loaded.policy.rules.length) return [];
  const { createRuleGate } = await import('./rule-gate.ts');
  return loaded.policy.rules.map((rule) => {
    const scope = loaded.global.rules.includes(rule) ? 'global' : 'project';
    if (!made.has(rule)) made.set(rule, { ...createRuleGate(rule), custom: { kind: 'rule', scope } });
    return made.get(rule) as Gate;
  });
}

/** No module's code runs where none would sit. */
async function modulesOf(project: Project, builtIn: readonly GateDefinition[]): Promise<Gate[]> {
  const { modulesHome, broken } = project.loadedPolicy;
  if (!modulesHome || broken || activeOverrides(project).off) return [];
  return (await import('./module-gates.ts')).loadModuleGates(project, builtIn);
}

/** Every gate of a project, in the order of the lines in a refusal. */
export async function loadProjectGates(project: Project, builtIn: readonly GateDefinition[]): Promise<readonly Gate[]> {
  const own = [...(await rulesOf(project)), ...(await modulesOf(project, builtIn))];
  if (!own.length) return builtIn;
  // What may not be done at all comes before the advice on how to get it done.
  const at = builtIn.findIndex(({ guard }) => !guard);
  return builtIn.toSpliced(at < 0 ? builtIn.length : at, 0, ...own);
}
