import type { WaiversView, WaiverView } from '../waivers.ts';
import {
  badge,
  emptyState,
  formatDateTime,
  htmlList,
  htmlSection,
  metaLine,
  type ProjectLabeler,
} from './components.ts';
import { html } from './html.ts';

function waiver(
  { gate, reason, until, branch, time, project, everywhere, inForce }: WaiverView,
  place: ProjectLabeler,
) {
  const what = gate ? html`<b>${gate}</b>: ${reason}` : html`<b>strut off</b>${everywhere && ', everywhere'}`;
  return html`<span class="title"><span>${what}</span>${inForce ? badge('warn', 'in force') : badge('plain', 'ended')}</span>
    ${metaLine(
      time !== undefined && formatDateTime(time),
      until && `until ${formatDateTime(Date.parse(until))}`,
      branch && html`on <code>${branch}</code>`,
      place(project),
    )}`;
}

export const waiversSection = ({ latest, total }: WaiversView, place: ProjectLabeler) =>
  htmlSection(
    'waivers',
    'Waivers',
    'Each time that a person set a gate aside, and why.',
    total
      ? html`<div class="card">${htmlList(
          'rows',
          latest.map((it) => waiver(it, place)),
          total,
        )}</div>`
      : emptyState('No gate was waived.'),
  );
