// The gates that a person adds to the built-in ones.
import type { OwnRule } from '../../policy/rules.ts';
import type { Project } from '../../project/project.ts';
import type { Module } from '../api.ts';

export interface Gate extends Module {
  /** Absent for a built-in gate. */
  own?: { kind: 'rule' | 'module'; scope: 'global' | 'project' };
}

/** A policy's rules live as long as the resident keeps that policy, and so do their compiled globs. */
const made = new WeakMap<OwnRule, Gate>();

/** Every gate of a project, in the order of the lines in a refusal. */
export async function gatesOf({ loaded }: Project, builtIn: readonly Module[]): Promise<readonly Gate[]> {
  if (!loaded.policy.rules.length) return builtIn;
  const { ruleGate } = await import('./rule-gate.ts');
  const rules = loaded.policy.rules.map((rule) => {
    const scope = loaded.global.rules.includes(rule) ? 'global' : 'project';
    if (!made.has(rule)) made.set(rule, { ...ruleGate(rule), own: { kind: 'rule', scope } });
    return made.get(rule) as Gate;
  });
  // What may not be done at all comes before the advice on how to get it done.
  const at = builtIn.findIndex(({ guard }) => !guard);
  return at < 0 ? [...builtIn, ...rules] : builtIn.toSpliced(at, 0, ...rules);
}
