import type { Timing } from '../../store/stats.ts';
import type { Hooks } from '../hooks.ts';
import { html } from './html.ts';
import { count, empty, lasting, percent, section, table } from './parts.ts';

const MAX_GATES = 40;

export const meanOf = ({ totalMs, calls }: Timing): number => totalMs / (calls || 1);

export function hookTimeSection(hooks: Hooks) {
  const gates = hooks.gates.filter(({ calls }) => calls).sort((a, b) => b.totalMs - a.totalMs);
  const rows = gates
    .slice(0, MAX_GATES)
    .map((row) => [
      row.gate,
      html`<span class="share"><svg aria-hidden="true"><rect class="info" width="${percent(row.totalMs, gates[0]?.totalMs ?? 0)}" height="100%" rx="2"></rect></svg><span>${Math.round((100 * row.totalMs) / (hooks.totalMs || 1))}%</span></span>`,
      count(row.calls),
      lasting(meanOf(row)),
      lasting(row.maxMs),
    ]);
  return section(
    'time',
    'Hook time',
    'Time inside the gates, without starting the hook. The first gate to ask git pays for the others.',
    rows.length
      ? html`<div class="card">${table('Time by gate', ['Gate', 'Share', 'Calls', 'Mean', 'Longest'], rows, 'timing')}</div>`
      : empty('No gate has been timed yet.'),
  );
}
