import type { Timing } from '../../../project/store/tally.ts';
import type { HooksView } from '../hooks.ts';
import { emptyState, htmlSection, htmlTable } from './components.ts';
import { formatCount, formatElapsed, percent } from './format.ts';
import { html } from './html.ts';

const MAX_GATES = 40;

export const meanMs = ({ totalMs, calls }: Timing): number => totalMs / (calls || 1);

export function hookTimeSection(hooks: HooksView) {
  const gates = hooks.gates.filter(({ calls }) => calls).sort((a, b) => b.totalMs - a.totalMs);
  const rows = gates
    .slice(0, MAX_GATES)
    .map((row) => [
      row.gate,
      html`<span class="share"><svg aria-hidden="true"><rect class="info" width="${percent(row.totalMs, gates[0]?.totalMs ?? 0)}" height="100%" rx="2"></rect></svg><span>${Math.round((100 * row.totalMs) / (hooks.totalMs || 1))}%</span></span>`,
      formatCount(row.calls),
      formatElapsed(meanMs(row)),
      formatElapsed(row.maxMs),
    ]);
  const body = rows.length
    ? html`<div class="card">${htmlTable('Time by gate', ['Gate', 'Share', 'Calls', 'Mean', 'Longest'], rows, 'timing')}</div>`
    : emptyState('No gate has been timed yet.');
  const lead =
    "Time spent in the gates, without the hook's start-up. A git call counts for the first gate that needs it.";
  return htmlSection('time', 'Hook time', lead, body);
}
