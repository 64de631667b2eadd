import type { Waivers, WaiverView } from '../waivers.ts';
import { html } from './html.ts';
import { badge, empty, facts, list, moment, type Placer, section } from './parts.ts';

function waiver({ gate, reason, until, branch, time, project, everywhere, inForce }: WaiverView, place: Placer) {
  const what = gate ? html`<b>${gate}</b>: ${reason}` : html`<b>strut off</b>${everywhere && ', everywhere'}`;
  return html`<span class="title"><span>${what}</span>${inForce ? badge('warn', 'in force') : badge('plain', 'ended')}</span>
    ${facts(
      time !== undefined && moment(time),
      until && `until ${moment(Date.parse(until))}`,
      branch && html`on <code>${branch}</code>`,
      place(project),
    )}`;
}

export const waiversSection = ({ latest, total }: Waivers, place: Placer) =>
  section(
    'waivers',
    'Waivers',
    'Each time that a person set a gate aside, and why.',
    total
      ? html`<div class="card">${list(
          'rows',
          latest.map((it) => waiver(it, place)),
          total,
        )}</div>`
      : empty('No gate was waived.'),
  );
