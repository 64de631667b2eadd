import type { HooksView, RefusalView } from '../hooks.ts';
import {
  badge,
  collapsible,
  emptyState,
  htmlList,
  htmlSection,
  htmlTable,
  legendItem,
  metaLine,
} from './components.ts';
import {
  formatClockTime,
  formatCount,
  formatCountWithNoun,
  formatDateTime,
  formatDayMonth,
  formatMonthYear,
  type ProjectLabeler,
  percent,
} from './format.ts';
import { html } from './html.ts';

const MAX_GATES = 40;
const OTHERS = 'other gates';
const LABELS: Record<string, (time: number) => string> = {
  hour: formatDateTime,
  '6 hours': formatDateTime,
  day: formatDayMonth,
  week: formatDayMonth,
  month: formatMonthYear,
};

/** The top of the y axis: a round, even number, so that the middle gridline has a whole number too. */
function axisMaximum(most: number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(most / 2)));
  const halves = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8].map((times) => times * step).filter(Number.isInteger);
  return 2 * (halves.find((half) => 2 * half >= most) ?? 10 * step);
}

function chart({ buckets: { starts, unit }, series }: HooksView) {
  const label = LABELS[unit] ?? formatClockTime;
  const periods = starts.map((start, at) => {
    const parts = series.flatMap(({ gate = OTHERS, counts }, index) =>
      counts[at] ? { gate, index, count: counts[at] } : [],
    );
    return { start, parts, total: parts.reduce((sum, { count }) => sum + count, 0) };
  });
  const top = axisMaximum(Math.max(...periods.map(({ total }) => total)));
  const bars = periods.map(({ start, parts }, at) => {
    let stacked = 0;
    return parts.map(({ gate, index, count }) => {
      stacked += count;
      return html`<rect class="s${index}" x="${percent(at + 0.12, starts.length)}" width="${percent(0.76, starts.length)}" y="${percent(top - stacked, top)}" height="${percent(count, top)}"><title>${label(start)}: ${gate} ${formatCount(count)}</title></rect>`;
    });
  });
  const ticks = [starts[0], starts[starts.length >> 1], starts.at(-1)];
  const rows = periods
    .filter(({ total }) => total)
    .map(({ start, parts, total }) => [
      label(start),
      metaLine(...parts.map(({ gate, count }) => `${gate} ${formatCount(count)}`)),
      formatCount(total),
    ]);
  return html`<h3>Refusals per ${unit}</h3><div class="chart">
    <div class="y" aria-hidden="true">${[top, top / 2, 0].map((value) => html`<span>${formatCount(value)}</span>`)}</div>
    <svg role="img" aria-label="Refusals per ${unit}, by gate. The table below has the figures.">
    ${[0, 50, 100].map((y) => html`<line x2="100%" y1="${y}%" y2="${y}%"></line>`)}${bars}</svg>
    <div class="x" aria-hidden="true">${ticks.map((time = 0) => html`<span>${label(time)}</span>`)}</div></div>
    <p class="legend">${series.map(({ gate = OTHERS }, index) => legendItem(`s${index}`, gate))}</p>
    ${collapsible('Show as a table', htmlTable('Refusals over time', ['From', 'Gates', 'Refusals'], rows, 'periods'))}`;
}

const refusal = ({ time, project, call, gates, reason }: RefusalView, projectLabel: ProjectLabeler) =>
  html`<span class="title"><code class="call">${call}</code><span class="gates">${gates.slice(0, MAX_GATES).map((gate) => badge('plain', gate))}</span></span>
    ${metaLine(formatDateTime(time), projectLabel(project), reason?.replace(/^\[[^\]]*\] /, ''))}`;

export function refusalsSection(hooks: HooksView, projectLabel: ProjectLabeler) {
  const { calls, gates, series, latest, decisions } = hooks;
  const rows = gates
    .map(({ gate, refused, asked, warned, waived }) => ({ gate, figures: [refused, asked, warned, waived] }))
    .filter(({ figures }) => figures.some(Boolean))
    .slice(0, MAX_GATES)
    .map(({ gate, figures }) => [
      gate,
      ...figures.map((it) => (it ? formatCount(it) : html`<span class="zero">0</span>`)),
    ]);
  const none = calls
    ? `Nothing was refused in ${formatCountWithNoun(calls, 'hook call')}.`
    : html`No hook call is logged. <code>strut doctor</code> shows whether the hooks are working.`;
  const byGate =
    rows.length > 0 &&
    html`<div class="card">${htmlTable('Calls by gate', ['Gate', 'Refused', 'Asked', 'Warned', 'Waived'], rows)}</div>`;
  const refusals = latest.map((it) => refusal(it, projectLabel));
  const recent = htmlList('rows', refusals, decisions.deny);
  const body = series.length
    ? html`<div class="pair"><div class="card">${chart(hooks)}</div>${byGate}</div><div class="card"><h3>Latest</h3>${recent}</div>`
    : [emptyState(none), byGate];
  return htmlSection('refusals', 'Refusals', 'A call that several gates refuse counts once for each.', body);
}
