import type { HookEvent } from '../src/engine/event.ts';
import { summarizeEvent } from '../src/engine/event-summary.ts';
import type { GateFinding } from '../src/engine/gate.ts';
import { defineGate } from '../src/engine/gate.ts';

function onceKey({ session, name, tool, deliveryId }: HookEvent, decision: string, root: string): string | undefined {
  const id = tool?.callId ?? deliveryId;
  return id && `${session} ${name} ${id} ${decision} ${root}`;
}

/** The gates that only warn of a call which another one stops. */
function onlyWarning(findings: GateFinding[]): string[] | undefined {
  const stopping = findings.filter(({ mode }) => mode === 'block').map(({ gate }) => gate);
  const others = findings.map(({ gate }) => gate).filter((gate) => !stopping.includes(gate));
  return stopping.length && others.length ? [...new Set(others)] : undefined;
}

export default defineGate({
  id: 'audit-logger',
  description: 'Records every event and its verdict.',
  on: 'every event',
  guard: true,
  after: ({ event, project, verdict: { decision, findings, waived, timings }, audit, later }) =>
    later(() =>
      audit({
        kind: 'hook',
        decision: decision === 'pass' && waived.length ? 'waived' : decision,
        gates: [...new Set([...findings, ...waived].map(({ gate }) => gate))],
        summary: summarizeEvent(event),
        detail: {
          event: event.name,
          tool: event.tool?.name,
          agent: event.agent,
          reasons: findings.length ? findings.map(({ gate, problem }) => `[${gate}] ${problem}`) : undefined,
          waived: waived.length ? waived.map(({ gate, problem }) => `[${gate}] ${problem}`) : undefined,
          warned: onlyWarning(findings),
          ms: Object.fromEntries(Object.entries(timings).map(([gate, ms]) => [gate, Math.round(ms * 100) / 100])),
        },
        once: onceKey(event, decision, project.root),
      }),
    ),
});
