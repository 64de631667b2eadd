import { describe } from '../base/problem.ts';
import { columns, inert, plural, sample } from '../base/text.ts';
import { placed } from './finding.ts';
import type { Lint } from './lint.ts';
import type { Trace, Traced } from './trace.ts';

const RESULTS: Record<Traced['result'], string> = {
  passed: 'passed',
  failed: 'failed',
  stale: 'stale',
  skipped: 'skipped',
  'no-test': 'no test',
  'never-run': 'not run',
  'cannot-run': 'could not run',
  'not-applicable': 'no test command',
};

/** With a header. `label` gives what stands for a requirement, a criterion or a rule. */
export function matrixRows(trace: Trace, label: (subject: { id: string; text: string }) => string): string[][] {
  const cells = (it: Traced) => {
    const running = it.tests.filter(({ skipped }) => !skipped);
    const places = (running.length ? running : it.tests).map(({ file, line }) => `${file}:${line}`);
    return [label(it), sample(places) || '-', RESULTS[it.result]];
  };
  const linked = new Set(trace.requirements.flatMap(({ criteria }) => criteria));
  return [
    ['Requirement', 'Criterion', 'Test', 'Result'],
    ...trace.requirements.flatMap((requirement) => {
      const own = trace.criteria.filter(({ id }) => requirement.criteria.includes(id));
      const rest = own.length ? own.map(cells) : [['-', '-', 'no criterion']];
      return rest.map((row, at) => [at ? requirement.id : label(requirement), ...row]);
    }),
    ...trace.criteria.filter(({ id }) => !linked.has(id)).map((it) => ['-', ...cells(it)]),
    ...trace.mustNevers.map((it) => ['MUST NEVER', ...cells(it)]),
  ];
}

export const renderMatrix = (trace: Trace): string =>
  columns(matrixRows(trace, ({ id }) => id).map((row) => row.map(inert)));

export function renderTrace(trace: Trace): string {
  const { gaps, codeHash } = trace;
  const verdict = gaps.length ? `${plural(gaps.length, 'gap')}.` : `No gap, for code ${codeHash.slice(0, 12)}.`;
  return [renderMatrix(trace), '', ...gaps.map((gap) => inert(describe(gap))), verdict].join('\n');
}

export function renderLint({ spec, findings, requirements, criteria }: Lint): string {
  const counts = `${plural(requirements, 'requirement')}, ${criteria} ${criteria === 1 ? 'criterion' : 'criteria'}`;
  const summary = `${spec}: ${counts}, ${findings.length ? plural(findings.length, 'problem') : 'no problems'}.`;
  return [...findings.map((finding) => describe(placed(finding))), summary].map(inert).join('\n');
}
