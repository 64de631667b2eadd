import { MODES, type Mode } from '../../policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { maskSecrets } from '../../secrets/mask.ts';
import { answersToGlobal, seatOf } from '../seats.ts';
import type { Gate, Own } from './gates.ts';

export interface ListedGate extends Omit<Own, 'kind' | 'scope'> {
  id: string;
  kind: Own['kind'];
  scope: Own['scope'] | 'built-in';
  /** The one that counts: an untrusted policy cannot make it milder than the global one. */
  mode: Mode;
  /** A rule that puts a call to the person, where it would block. */
  asks?: true;
  description: string;
}

export function listGates(project: Project, gates: readonly Gate[]): Promise<ListedGate[]> {
  const { policy, global } = project.loaded;
  return Promise.all(
    gates.map(async (gate): Promise<ListedGate> => {
      const policies = (await answersToGlobal(gate, project)) ? [policy, global] : [policy];
      const modes = policies.map((one) => seatOf(gate, one)?.mode);
      const { id, description, own = { kind: 'module', scope: 'built-in' } as const } = gate;
      return {
        id,
        ...own,
        mode: MODES.find((mode) => modes.some((one) => one === mode)) ?? 'off',
        asks: policy.rules.some((rule) => rule.id === id && rule.mode === 'ask') || undefined,
        description: await maskSecrets(description),
        fault: gate.own?.fault && (await maskSecrets(gate.own.fault)),
      };
    }),
  );
}

/** Its mode, or why that does not count. */
export function stateOf({ mode, asks, untrusted, fault }: ListedGate): string {
  if (untrusted) return 'skipped until `strut trust`';
  if (fault && mode !== 'off') return 'broken';
  return asks && mode === 'block' ? 'ask' : mode;
}
