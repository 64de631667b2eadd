// The HTML pieces that the page's sections share.
import { formatCount } from './format.ts';
import { type HtmlContent, html } from './html.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const SHOWN_AT_FIRST = 6;

export const badge = (tone: Tone, text: HtmlContent) => html`<span class="badge ${tone}">${text}</span>`;

export const emptyState = (text: HtmlContent) => html`<p class="empty">${text}</p>`;

/** A line of small facts. Empty ones are skipped. */
export const metaLine = (...items: HtmlContent[]) =>
  html`<span class="facts">${items.map((item) => item !== '' && item !== false && item !== undefined && html`<span>${item}</span> `)}</span>`;

export const htmlSection = (id: string, title: string, lead: HtmlContent, body: HtmlContent) =>
  html`<section id="${id}" aria-labelledby="${id}-title">
    <div class="heading"><h2 id="${id}-title">${title}</h2><p>${lead}</p></div>${body}</section>`;

export const collapsible = (label: HtmlContent, body: HtmlContent) =>
  html`<details class="more"><summary>${label}</summary>${body}</details>`;

/** Shows the first few items and folds the others away. `total` also counts items that were not passed in. */
export function htmlList(kind: string, items: HtmlContent[], total = items.length) {
  const some = (part: HtmlContent[]) => html`<ul class="${kind}">${part.map((item) => html`<li>${item}</li>`)}</ul>`;
  const [first, rest] = [items.slice(0, SHOWN_AT_FIRST), items.slice(SHOWN_AT_FIRST)];
  const cut = total > items.length && html`<p class="note">${formatCount(total - items.length)} more are left out.</p>`;
  return [some(first), rest.length ? collapsible(`Show ${rest.length} more`, [some(rest), cut]) : cut];
}

/** The first cell of each row is the row's header. */
export const htmlTable = (label: string, heads: HtmlContent[], rows: HtmlContent[][], kind = '') =>
  html`<table class="${kind}" aria-label="${label}">
    <thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
    <tbody>${rows.map(([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table>`;

export const legendItem = (kind: string, label: HtmlContent) =>
  html`<span class="key"><i class="${kind}"></i>${label}</span>`;
