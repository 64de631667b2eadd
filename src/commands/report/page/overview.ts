// The top of the page: the main figures, and what needs a person's attention.

import type { ReportData } from '../data.ts';
import type { RunView } from '../runs.ts';
import { badge, type Tone } from './components.ts';
import { formatCount, formatElapsed } from './format.ts';
import { meanMs } from './hook-time.ts';
import { html } from './html.ts';
import { RUN_TONES, runTitle } from './runs.ts';

const MAX_RUNS = 5;

export function attentionSection({ runs, waivers, evidence }: ReportData) {
  const item = (id: string, tone: Tone, label: string, text: string) =>
    html`<li>${badge(tone, label)}<a href="#${id}">${text}</a></li>`;
  const runItem = (run: RunView) =>
    item('runs', RUN_TONES[run.status], run.status, `At ${run.spans.at(-1)?.step}: ${runTitle(run)}`);
  const needsPerson = runs.latest
    .filter(({ status }) => status === 'halted' || status === 'waiting')
    .slice(0, MAX_RUNS);
  const inForce = waivers.latest.filter((it) => it.inForce);
  const gates = [...new Set(inForce.flatMap(({ gate }) => gate ?? []))];
  const items = [
    ...needsPerson.map(runItem),
    ...evidence.verbs
      .filter(({ currentState, recent }) => currentState === 'failed' && recent.at(-1) !== 'red')
      .map(({ verb }) => item('evidence', 'bad', 'failed', `The ${verb} check fails on the code as it is now`)),
    inForce.some(({ gate }) => !gate) && item('waivers', 'bad', 'off', 'strut is switched off'),
    gates.length > 0 && item('waivers', 'warn', 'waived', `Waived for now: ${gates.join(', ')}`),
  ].filter(Boolean);
  if (!items.length) return false;
  return html`<section id="attention" class="card" aria-labelledby="attention-title"><h2 id="attention-title">Needs a person</h2><ul>${items}</ul></section>`;
}

export function summaryTiles({ runs, boards, hooks, waivers, evidence }: ReportData) {
  const tile = (id: string, label: string, value: string, rest: string) =>
    html`<a class="card" href="#${id}"><span>${label}</span><b>${value}</b><span class="note">${rest}</span></a>`;
  const columns = boards.flatMap((board) => ('columns' in board ? board.columns : []));
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
  const tasks = (only?: string) => sum(columns.flatMap(({ name, count }) => (!only || name === only ? count : [])));
  const share = (id: string, label: string, part: number, whole: number) =>
    tile(id, label, formatCount(part), whole ? `of ${formatCount(whole)}` : 'none so far');
  const time = hooks.calls ? formatElapsed(meanMs(hooks)) : '–';
  return html`<nav class="figures" aria-label="Main figures">
    ${share('runs', 'Runs finished', runs.finished, runs.total)}
    ${share('tasks', 'Tasks done', tasks('done'), tasks())}
    ${share('refusals', 'Calls refused', hooks.decisions.deny ?? 0, hooks.calls)}
    ${share('waivers', 'Waivers in force', waivers.inForce, waivers.total)}
    ${share('evidence', 'Checks failed', sum(evidence.verbs.map(({ failed }) => failed)), evidence.total)}
    ${tile('time', 'Hook time', time, hooks.calls ? 'mean for a call' : 'no call so far')}</nav>`;
}
