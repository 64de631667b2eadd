import { formatProblem } from '../../shared/problem.ts';
import { formatColumns, plural, sample, terminalSafe } from '../../shared/text.ts';
import { withLocation } from './finding.ts';
import type { SpecLintResult } from './lint.ts';
import type { SpecTrace, TracedItem } from './trace.ts';

const RESULTS: Record<TracedItem['result'], string> = {
  passed: 'passed',
  failed: 'failed',
  'fails-on-base': 'fails as on the base',
  stale: 'stale',
  skipped: 'skipped',
  'left-out': 'left out',
  'no-test': 'no test',
  'not-needed': 'needs no test',
  'never-run': 'not run',
  'cannot-run': 'could not run',
  'not-applicable': 'no test command',
};

const WHOLE_COMMAND = 'whole command';

/** One row for each distinct result among the item's tests. */
function rowsOf({ tests, result }: TracedItem, label: string): string[][] {
  const places = new Map<string, string[]>();
  for (const test of tests) {
    const shown = RESULTS[test.result] + (test.isOfCommand ? ` (${WHOLE_COMMAND})` : '');
    places.set(shown, [...(places.get(shown) ?? []), `${test.file}:${test.line}`]);
  }
  if (!tests.length) return [[label, '-', RESULTS[result]]];
  return [...places].map(([shown, all]) => [label, sample(all), shown]);
}

/** The traceability matrix, header first. `label` gives the cell text for a requirement, a criterion or a rule. */
export function traceMatrixRows(trace: SpecTrace, label: (item: { id: string; text: string }) => string): string[][] {
  const cells = (it: TracedItem) => rowsOf(it, label(it));
  const linked = new Set(trace.requirements.flatMap(({ criteria }) => criteria));
  const unlinked = trace.criteria.filter(({ id }) => !linked.has(id));
  return [
    ['Requirement', 'Criterion', 'Test', 'Result'],
    ...trace.requirements.flatMap((requirement) => {
      const own = trace.criteria.filter(({ id }) => requirement.criteria.includes(id));
      const direct = requirement.traced ? rowsOf(requirement.traced, '-') : [['-', '-', 'no criterion']];
      const rest = own.length ? own.flatMap(cells) : direct;
      return rest.map((row, at) => [at ? requirement.id : label(requirement), ...row]);
    }),
    ...unlinked.flatMap(cells).map((row) => ['-', ...row]),
    ...trace.mustNevers.flatMap(cells).map((row) => ['MUST NEVER', ...row]),
  ];
}

export function renderTraceMatrix(trace: SpecTrace): string {
  const rows = traceMatrixRows(trace, ({ id }) => id).map((row) => row.map(terminalSafe));
  const note = trace.form === 'prose' ? [terminalSafe(`${trace.spec} is prose, with no requirements to trace.`)] : [];
  return [...note, ...(note.length && rows.length === 1 ? [] : [formatColumns(rows)])].join('\n');
}

export function renderTrace(trace: SpecTrace): string {
  const { gaps, codeHash } = trace;
  const verdict = gaps.length ? `${plural(gaps.length, 'gap')}.` : `No gap, for code ${codeHash.slice(0, 12)}.`;
  const items = [...trace.requirements.flatMap(({ traced }) => traced ?? []), ...trace.criteria, ...trace.mustNevers];
  const isOfCommand = items.some(({ tests }) => tests.some((it) => it.isOfCommand));
  const note = `"${WHOLE_COMMAND}": strut cannot read this runner's tests, so it goes by the exit code.`;
  const problems = gaps.map((gap) => terminalSafe(formatProblem(gap)));
  return [renderTraceMatrix(trace), '', ...(isOfCommand ? [note] : []), ...problems, verdict].join('\n');
}

export function renderLint({ spec, form, findings, requirements, criteria }: SpecLintResult): string {
  const counts = `${plural(requirements, 'requirement')}, ${criteria} ${criteria === 1 ? 'criterion' : 'criteria'}`;
  const content = form === 'prose' ? 'prose, with no requirements to count' : counts;
  const summary = `${spec}${form === 'strut' || form === 'prose' ? '' : ` (${form})`}: ${content}, ${findings.length ? plural(findings.length, 'problem') : 'no problems'}.`;
  return [...findings.map((finding) => formatProblem(withLocation(finding))), summary].map(terminalSafe).join('\n');
}
