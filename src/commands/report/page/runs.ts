import type { RunStatus, RunsView, RunView, StepEnding, StepSpan } from '../runs.ts';
import { badge, emptyState, htmlList, htmlSection, legendItem, metaLine, type Tone } from './components.ts';
import { formatCountWithNoun, formatDateTime, formatElapsed, type ProjectLabeler, percent } from './format.ts';
import { html } from './html.ts';

export const RUN_TONES: Record<RunStatus, Tone> = {
  'under way': 'info',
  waiting: 'warn',
  halted: 'bad',
  finished: 'good',
  reset: 'plain',
  abandoned: 'plain',
};

const ENDINGS: Record<StepEnding, [kind: string, label: string]> = {
  done: ['good', 'done'],
  approved: ['person', 'approved by a person'],
  'sent back': ['warn', 'sent back'],
  halted: ['bad', 'halted'],
  open: ['open', 'open now'],
};

const times = (number: number) => (number === 1 ? 'once' : formatCountWithNoun(number, 'time'));

const nameOf = ({ step, task }: StepSpan) => (task ? `${step} ${task}` : step);

export const runTitle = ({ change, workflow, branch }: RunView): string => change ?? branch ?? workflow;

function timeline(run: RunView, projectLabel: ProjectLabeler, isOpen: boolean) {
  const { spans, status, startedAt } = run;
  const [from, to] = [spans[0]?.from ?? startedAt, spans.at(-1)?.to ?? run.time];
  const length = to - from;
  /** A bar is at least `minShare` of the width, so that a short step stays visible. */
  const bar = (span: StepSpan, minShare: number) => {
    const width = Math.max(span.to - span.from, length * minShare);
    const x = percent(Math.min(span.from - from, length - width), length);
    return html`<rect class="${ENDINGS[span.ending][0]}" x="${x}" width="${percent(width, length)}" height="100%" rx="2"><title>${nameOf(span)}: ${formatElapsed(span.to - span.from)}</title></rect>`;
  };
  const row = (span: StepSpan) => {
    const { ending, refusals, note } = span;
    const details = [
      ending !== 'done' && !(note && ending !== 'approved') && ENDINGS[ending][1],
      note,
      refusals > 0 && `completion refused ${times(refusals)}`,
    ];
    return html`<li><span class="name">${nameOf(span)}</span><svg aria-hidden="true">${bar(span, 0.008)}</svg>
      <span class="time">${formatElapsed(span.to - span.from)}</span>${details.some(Boolean) && metaLine(...details)}</li>`;
  };
  const strip = [
    ...spans.filter(({ ending }) => ending === 'done').map((span) => bar(span, 0)),
    ...spans.filter(({ ending }) => ending !== 'done').map((span) => bar(span, 0.01)),
  ];
  const sentBack = spans.filter(({ ending }) => ending === 'sent back').length;
  const about = metaLine(
    `${run.workflow} workflow`,
    run.branch && html`<code>${run.branch}</code>`,
    projectLabel(run.project),
    formatDateTime(startedAt),
    formatElapsed(to - startedAt),
    sentBack > 0 && `sent back ${times(sentBack)}`,
  );
  return html`<details class="run" ${isOpen && 'open'}><summary>
    <span class="title"><b>${runTitle(run)}</b>${badge(RUN_TONES[status], status)}</span>${about}
    ${run.note && html`<span class="said">${run.note}</span>`}
    <svg class="strip" aria-hidden="true">${strip}</svg></summary>
    ${run.isTruncated && html`<p class="note">Earlier steps are left out.</p>`}
    <ol class="steps">${spans.map(row)}</ol></details>`;
}

export function runsSection({ total, latest }: RunsView, projectLabel: ProjectLabeler) {
  const rows = latest.map((run, at) => timeline(run, projectLabel, at === 0));
  const legend = Object.values(ENDINGS).map(([kind, label]) => legendItem(kind, label));
  const body = total
    ? html`<div class="card">${htmlList('rows', rows, total)}<p class="legend">${legend}</p></div>`
    : emptyState(html`No workflow ran. <code>strut-workflow list</code> shows those that can be started.`);
  return htmlSection('runs', 'Workflow runs', 'Where the time went. Open a run to see its steps.', body);
}
