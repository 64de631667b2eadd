// What the sections are built from.
import { basename } from 'node:path';
import { formatDuration } from '../../../shared/text.ts';
import { DAY_MS } from '../../../shared/time.ts';
import { type HtmlContent, html } from './html.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const SHOWN_AT_FIRST = 6;
const NUMBER = new Intl.NumberFormat('en');

export const formatCount = (number: number): string => NUMBER.format(number);

export const formatCountWithNoun = (number: number, noun: string): string =>
  `${formatCount(number)} ${noun}${number === 1 ? '' : 's'}`;

export function formatElapsed(ms: number): string {
  if (ms < 1000) return `${ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}s`;
  return ms < 2 * DAY_MS ? formatDuration(ms) : `${Math.floor(ms / DAY_MS)} days`;
}

const formatter = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat('en-GB', options);
  return (time: number) => (Number.isFinite(time) ? format.format(time) : '?');
};

export const formatClockTime = formatter({ hour: '2-digit', minute: '2-digit' });
export const formatDayMonth = formatter({ day: 'numeric', month: 'short' });
export const formatMonthYear = formatter({ month: 'short', year: 'numeric' });
export const formatFullDate = formatter({ day: 'numeric', month: 'short', year: 'numeric' });
export const formatDateTime = (time: number): string => `${formatDayMonth(time)}, ${formatClockTime(time)}`;

/** A length in a chart, which is as wide as the page lets it be. */
export const percent = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

export const badge = (tone: Tone, text: HtmlContent) => html`<span class="badge ${tone}">${text}</span>`;

export const emptyState = (text: HtmlContent) => html`<p class="empty">${text}</p>`;

export const metaLine = (...items: HtmlContent[]) =>
  html`<span class="facts">${items.map((item) => item !== '' && item !== false && item !== undefined && html`<span>${item}</span> `)}</span>`;

/** Names a project, unless it is the one that the page is about. */
export type ProjectLabeler = (root: string | undefined) => string | undefined;

export const createProjectLabeler =
  (own: string | undefined): ProjectLabeler =>
  (root) =>
    root && root !== own ? basename(root) : undefined;

export const htmlSection = (id: string, title: string, lead: HtmlContent, body: HtmlContent) =>
  html`<section id="${id}" aria-labelledby="${id}-title">
    <div class="heading"><h2 id="${id}-title">${title}</h2><p>${lead}</p></div>${body}</section>`;

export const collapsible = (label: HtmlContent, body: HtmlContent) =>
  html`<details class="more"><summary>${label}</summary>${body}</details>`;

/** The first few items, with the others folded away. */
export function htmlList(kind: string, items: HtmlContent[], total = items.length) {
  const some = (part: HtmlContent[]) => html`<ul class="${kind}">${part.map((item) => html`<li>${item}</li>`)}</ul>`;
  const [first, rest] = [items.slice(0, SHOWN_AT_FIRST), items.slice(SHOWN_AT_FIRST)];
  const cut = total > items.length && html`<p class="note">${formatCount(total - items.length)} more are left out.</p>`;
  return [some(first), rest.length ? collapsible(`Show ${rest.length} more`, [some(rest), cut]) : cut];
}

/** The first cell of each row names it. */
export const htmlTable = (label: string, heads: HtmlContent[], rows: HtmlContent[][], kind = '') =>
  html`<table class="${kind}" aria-label="${label}">
    <thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
    <tbody>${rows.map(([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table>`;

export const legendItem = (kind: string, label: HtmlContent) =>
  html`<span class="key"><i class="${kind}"></i>${label}</span>`;
