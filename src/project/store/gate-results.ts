// Reads, from the audit record of a hook call, what each gate did.
import type { AuditRecord } from './audit-record.ts';

/** What a gate did to a call for which it had a finding. */
export type GateCallResult = 'refused' | 'asked' | 'warned' | 'waived';

const OUTCOMES: Record<string, GateCallResult> = { deny: 'refused', ask: 'asked', warn: 'warned', waived: 'waived' };

const textsIn = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : []);

/** A call that one gate refuses may have only a warning, or a waived finding, from another. */
export function gateCallResults({ kind, decision = '', gates, detail }: AuditRecord): [gate: string, GateCallResult][] {
  const outcome = OUTCOMES[decision];
  if (kind !== 'hook' || !outcome) return [];
  return textsIn(gates).map((gate) => {
    if (textsIn(detail?.waived).some((reason) => reason.startsWith(`[${gate}]`))) return [gate, 'waived'];
    return [gate, textsIn(detail?.warned).includes(gate) ? 'warned' : outcome];
  });
}

/** The first reason why a call was stopped, skipping any that was only a warning. */
export function refusalReason({ detail }: AuditRecord): string | undefined {
  const isWarning = (reason: string) => textsIn(detail?.warned).some((gate) => reason.startsWith(`[${gate}]`));
  return textsIn(detail?.reasons).find((reason) => !isWarning(reason));
}
