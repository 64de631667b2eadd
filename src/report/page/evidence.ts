import type { CheckRun, EvidenceView, VerbView } from '../evidence.ts';
import { html } from './html.ts';
import {
  badge,
  count,
  counted,
  empty,
  facts,
  key,
  lasting,
  list,
  moment,
  type Placer,
  section,
  type Tone,
} from './parts.ts';

const RESULTS = new Map<string, [Tone, label: string]>([
  ['passed', ['good', 'passed']],
  ['failed', ['bad', 'failed']],
  ['red', ['info', 'red, as test-first asks']],
  ['fails-on-base', ['warn', 'fails as on the base']],
  ['stale', ['warn', 'stale']],
  ['cannot-run', ['bad', 'could not run']],
]);

const resultOf = (outcome: string): [Tone, string] => RESULTS.get(outcome) ?? ['plain', outcome.replaceAll('-', ' ')];

function verb({ verb: name, runs, passed, failed, recent, standing }: VerbView) {
  const results = recent.map(resultOf);
  const now = standing && resultOf(standing);
  return html`<span class="title"><b>${name}</b>${now && html`<span class="note">on the code as it is now ${badge(...now)}</span>`}</span>
    <span class="dots" role="img" aria-label="Latest results, oldest first: ${results.map(([, label]) => `${label}. `)}">${results.map(([tone, label]) => html`<i class="${tone}" title="${label}"></i>`)}</span>
    ${facts(counted(runs, 'run'), `${count(passed)} passed`, `${count(failed)} failed`)}`;
}

const checkRun = ({ time, project, verb: name, outcome, command, ms, codeHash }: CheckRun, place: Placer) =>
  html`<span class="title"><span><b>${name}</b> <code>${command}</code></span>${badge(...resultOf(outcome))}</span>
    ${facts(moment(time), place(project), lasting(ms), codeHash && html`code <code>${codeHash}</code>`)}`;

export function evidenceSection({ total, verbs, latest }: EvidenceView, place: Placer) {
  const seen = new Set(verbs.flatMap(({ recent }) => recent));
  const recent = list(
    'rows',
    latest.map((run) => checkRun(run, place)),
    total,
  );
  return section(
    'evidence',
    'Evidence',
    'Checks that strut ran itself. A result counts only for the code that it ran on.',
    total
      ? html`<div class="pair"><div class="card"><h3>Latest</h3>${recent}</div><div class="card"><h3>By check</h3>
        ${list('rows', verbs.map(verb))}<p class="legend">${[...seen].map((outcome) => key(...resultOf(outcome)))}</p></div></div>`
      : empty(html`No check was run. <code>strut verify test</code> runs the tests and records the result.`),
  );
}
