// A gate's mode and options, and whether a project's policy may loosen them.
import type { Policy } from '../project/policy/policy.ts';
import type { Project } from '../project/project.ts';
import type { GateDefinition } from './gate.ts';

/** Undefined where the policy turns the gate off. */
export function resolveGateConfig(gate: GateDefinition, policy: Policy) {
  const { mode = gate.mode ?? 'block', optional: _, ...chosen } = policy.gates[gate.id] ?? {};
  if (mode === 'off') return undefined;
  const schemas: [string, { default: unknown }][] = Object.entries(gate.options ?? {});
  const defaults = Object.fromEntries(schemas.map(([name, schema]) => [name, schema.default]));
  return { mode, options: { ...defaults, ...chosen } as Record<string, unknown> };
}

/** The keys of the project's own policy that could weaken these gates, while no person has trusted it. */
export async function untrustedPolicyKeys(project: Project, guards: readonly GateDefinition[]): Promise<string[]> {
  const { policy, guardPolicy: global } = project;
  if (policy === global) return [];
  const differs = (own: unknown, base: unknown) =>
    own !== base && JSON.stringify(own ?? {}) !== JSON.stringify(base ?? {});
  const sections = (Object.keys(policy) as (keyof Policy)[]).filter((name) => name !== 'gates' && name !== 'rules');
  const keys = [
    ...guards.filter(({ id }) => differs(policy.gates[id], global.gates[id])).map(({ id }) => `gates.${id}`),
    ...sections.filter((name) => differs(policy[name], global[name])),
  ];
  return keys.length && !(await project.isTrusted()) ? keys : [];
}

/** An untrusted policy can tighten these gates, but never loosen them. */
export const needsTrustToLoosen = ({ guard, custom }: GateDefinition): boolean =>
  Boolean(guard) || custom?.scope === 'global';

/** The configuration for a gate's actions: the project's, unless that could loosen a guard and is not trusted. */
export const selectedConfig = async (gate: GateDefinition, project: Project) =>
  resolveGateConfig(gate, (await mustCheckGlobalPolicy(gate, project)) ? project.guardPolicy : project.policy);

/** Whether the gate also has to run under the global policy alone, because the project's is not trusted. */
export const mustCheckGlobalPolicy = async (gate: GateDefinition, project: Project): Promise<boolean> =>
  needsTrustToLoosen(gate) && (await untrustedPolicyKeys(project, [gate])).length > 0;
