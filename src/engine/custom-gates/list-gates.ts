import { MODES, type Mode } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import type { CustomGateInfo, GateDefinition } from '../gate.ts';
import { mustCheckGlobalPolicy, resolveGateConfig } from '../gate-config.ts';

export interface ListedGate extends Omit<CustomGateInfo, 'scope'> {
  id: string;
  scope: CustomGateInfo['scope'] | 'built-in';
  /** The one that counts: an untrusted policy cannot make it milder than the global one. */
  mode: Mode;
  /** A rule that puts a call to the person, where it would block. */
  asks?: true;
  description: string;
}

export function listGates(project: Project, gates: readonly GateDefinition[]): Promise<ListedGate[]> {
  const { policy, global } = project.loadedPolicy;
  return Promise.all(
    gates.map(async (gate): Promise<ListedGate> => {
      const policies = (await mustCheckGlobalPolicy(gate, project)) ? [policy, global] : [policy];
      const modes = policies.map((one) => resolveGateConfig(gate, one)?.mode);
      const { id, description, custom = { kind: 'module', scope: 'built-in' } as const } = gate;
      return {
        id,
        ...custom,
        mode: MODES.find((mode) => modes.some((one) => one === mode)) ?? 'off',
        asks: policy.rules.some((rule) => rule.id === id && rule.mode === 'ask') || undefined,
        description: await maskSecrets(description),
        fault: gate.custom?.fault && (await maskSecrets(gate.custom.fault)),
      };
    }),
  );
}

/** Its mode, or why that does not count. */
export function formatGateState({ mode, asks, untrusted, fault }: ListedGate): string {
  if (untrusted) return 'skipped until `strut trust`';
  if (fault && mode !== 'off') return 'broken';
  return asks && mode === 'block' ? 'ask' : mode;
}
