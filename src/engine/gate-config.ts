// Which modules sit on an event, and by which policy.
import type { Mode, Policy } from '../project/policy/policy.ts';
import type { Project } from '../project/project.ts';
import type { Gate } from './custom-gates/project-gates.ts';
import type { GateDefinition } from './gate.ts';

export interface GateConfig {
  mode: Exclude<Mode, 'off'>;
  options: unknown;
}

/** Undefined where the policy turns the module off. */
export function resolveGateConfig(module: GateDefinition, policy: Policy): GateConfig | undefined {
  const { mode = module.mode ?? 'block', optional: _, ...chosen } = policy.gates[module.id] ?? {};
  if (mode === 'off') return undefined;
  const schemas: [string, { default: unknown }][] = Object.entries(module.options ?? {});
  const defaults = Object.fromEntries(schemas.map(([name, schema]) => [name, schema.default]));
  return { mode, options: { ...defaults, ...chosen } };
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
export const needsTrustToLoosen = ({ guard, custom: own }: Gate): boolean => Boolean(guard) || own?.scope === 'global';

/** Whether the gate also answers to the global policy alone. */
export const mustCheckGlobalPolicy = async (module: Gate, project: Project): Promise<boolean> =>
  needsTrustToLoosen(module) && (await untrustedPolicyKeys(project, [module])).length > 0;
