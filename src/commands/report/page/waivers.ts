import type { WaiversView, WaiverView } from '../waivers.ts';
import { badge, emptyState, htmlList, htmlSection, metaLine } from './components.ts';
import { formatDateTime, type ProjectLabeler } from './format.ts';
import { html } from './html.ts';

function waiverRow(waiver: WaiverView, projectLabel: ProjectLabeler) {
  const { gate, reason, until, branch, time, project, everywhere, inForce } = waiver;
  const what = gate ? html`<b>${gate}</b>: ${reason}` : html`<b>strut off</b>${everywhere && ', everywhere'}`;
  return html`<span class="title"><span>${what}</span>${inForce ? badge('warn', 'in force') : badge('plain', 'ended')}</span>
    ${metaLine(
      time !== undefined && formatDateTime(time),
      until && `until ${formatDateTime(Date.parse(until))}`,
      branch && html`on <code>${branch}</code>`,
      projectLabel(project),
    )}`;
}

export function waiversSection({ latest, total }: WaiversView, projectLabel: ProjectLabeler) {
  const rows = latest.map((waiver) => waiverRow(waiver, projectLabel));
  const body = total
    ? html`<div class="card">${htmlList('rows', rows, total)}</div>`
    : emptyState('No gate was waived.');
  return htmlSection('waivers', 'Waivers', 'Each time that a person waived a gate, and why.', body);
}
