import type { CheckRunView, CheckSummaryView, EvidenceView } from '../evidence.ts';
import { badge, emptyState, htmlList, htmlSection, legendItem, metaLine, type Tone } from './components.ts';
import { formatCount, formatCountWithNoun, formatDateTime, formatElapsed, type ProjectLabeler } from './format.ts';
import { html } from './html.ts';

const RESULTS = new Map<string, [Tone, label: string]>([
  ['passed', ['good', 'passed']],
  ['failed', ['bad', 'failed']],
  ['red', ['info', 'red, as test-first asks']],
  ['fails-on-base', ['warn', 'fails as on the base']],
  ['stale', ['warn', 'stale']],
  ['cannot-run', ['bad', 'could not run']],
]);

const resultOf = (outcome: string): [Tone, string] => RESULTS.get(outcome) ?? ['plain', outcome.replaceAll('-', ' ')];

function checkSummary({ verb: name, runs, passed, failed, recent, currentState }: CheckSummaryView) {
  const results = recent.map(resultOf);
  const now = currentState && resultOf(currentState);
  return html`<span class="title"><b>${name}</b>${now && html`<span class="note">on the code as it is now ${badge(...now)}</span>`}</span>
    <span class="dots" role="img" aria-label="Latest results, oldest first: ${results.map(([, label]) => `${label}. `)}">${results.map(([tone, label]) => html`<i class="${tone}" title="${label}"></i>`)}</span>
    ${metaLine(formatCountWithNoun(runs, 'run'), `${formatCount(passed)} passed`, `${formatCount(failed)} failed`)}`;
}

function checkRun(run: CheckRunView, projectLabel: ProjectLabeler) {
  const { time, project, verb: name, outcome, command, ms, codeHash } = run;
  return html`<span class="title"><span><b>${name}</b> <code>${command}</code></span>${badge(...resultOf(outcome))}</span>
    ${metaLine(formatDateTime(time), projectLabel(project), formatElapsed(ms), codeHash && html`code <code>${codeHash}</code>`)}`;
}

export function evidenceSection({ total, verbs, latest }: EvidenceView, projectLabel: ProjectLabeler) {
  const seen = new Set(verbs.flatMap(({ recent }) => recent));
  const rows = latest.map((run) => checkRun(run, projectLabel));
  const body = total
    ? html`<div class="pair"><div class="card"><h3>Latest</h3>${htmlList('rows', rows, total)}</div><div class="card"><h3>By check</h3>
        ${htmlList('rows', verbs.map(checkSummary))}<p class="legend">${[...seen].map((outcome) => legendItem(...resultOf(outcome)))}</p></div></div>`
    : emptyState(html`No check was run. <code>strut verify test</code> runs the tests and records the result.`);
  const lead = 'Checks that strut ran itself. A result counts only for the code that it ran on.';
  return htmlSection('evidence', 'Evidence', lead, body);
}
