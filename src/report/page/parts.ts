// What the sections are built from.
import { basename } from 'node:path';
import { duration } from '../../base/text.ts';
import { DAY_MS } from '../../base/time.ts';
import { type Content, html } from './html.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const SHOWN_AT_FIRST = 6;
const NUMBER = new Intl.NumberFormat('en');

export const count = (number: number): string => NUMBER.format(number);

export const counted = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export function lasting(ms: number): string {
  if (ms < 1000) return `${ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}s`;
  return ms < 2 * DAY_MS ? duration(ms) : `${Math.floor(ms / DAY_MS)} days`;
}

const formatter = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat('en-GB', options);
  return (time: number) => (Number.isFinite(time) ? format.format(time) : '?');
};

export const clock = formatter({ hour: '2-digit', minute: '2-digit' });
export const date = formatter({ day: 'numeric', month: 'short' });
export const month = formatter({ month: 'short', year: 'numeric' });
export const fullDate = formatter({ day: 'numeric', month: 'short', year: 'numeric' });
export const moment = (time: number): string => `${date(time)}, ${clock(time)}`;

/** A length in a chart, which is as wide as the page lets it be. */
export const percent = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

export const badge = (tone: Tone, text: Content) => html`<span class="badge ${tone}">${text}</span>`;

export const empty = (text: Content) => html`<p class="empty">${text}</p>`;

export const facts = (...items: Content[]) =>
  html`<span class="facts">${items.map((item) => item !== '' && item !== false && item !== undefined && html`<span>${item}</span> `)}</span>`;

/** Names a project, unless it is the one that the page is about. */
export type Placer = (root: string | undefined) => string | undefined;

export const placer =
  (own: string | undefined): Placer =>
  (root) =>
    root && root !== own ? basename(root) : undefined;

export const section = (id: string, title: string, lead: Content, body: Content) =>
  html`<section id="${id}" aria-labelledby="${id}-title">
    <div class="heading"><h2 id="${id}-title">${title}</h2><p>${lead}</p></div>${body}</section>`;

export const more = (label: Content, body: Content) =>
  html`<details class="more"><summary>${label}</summary>${body}</details>`;

/** The first few items, with the others folded away. */
export function list(kind: string, items: Content[], total = items.length) {
  const some = (part: Content[]) => html`<ul class="${kind}">${part.map((item) => html`<li>${item}</li>`)}</ul>`;
  const [first, rest] = [items.slice(0, SHOWN_AT_FIRST), items.slice(SHOWN_AT_FIRST)];
  const cut = total > items.length && html`<p class="note">${count(total - items.length)} more are left out.</p>`;
  return [some(first), rest.length ? more(`Show ${rest.length} more`, [some(rest), cut]) : cut];
}

/** The first cell of each row names it. */
export const table = (label: string, heads: Content[], rows: Content[][], kind = '') =>
  html`<table class="${kind}" aria-label="${label}">
    <thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
    <tbody>${rows.map(([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table>`;

export const key = (kind: string, label: Content) => html`<span class="key"><i class="${kind}"></i>${label}</span>`;
