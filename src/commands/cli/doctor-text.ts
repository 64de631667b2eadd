import { formatProblem } from '../../shared/problem.ts';
import { plural, splitLines, terminalSafe } from '../../shared/text.ts';
import type { Diagnosis, DiagnosisItem } from '../doctor/doctor.ts';

const STATUS_WIDTH = 9;
const CHECK_WIDTH = 17;

/** A project's files may be quoted, so no line can steer the terminal. */
const safeLines = (text: string): string[] =>
  splitLines(text).map((line) => line.replace(/\S+/g, (word) => terminalSafe(word)).replace(/[^\S ]/g, ' '));

const adviceOf = ({ next = '', fixable }: DiagnosisItem): string =>
  fixable && !next.includes('--fix') ? `run \`strut doctor --fix\`, or ${next}` : next;

/** A failure is given in full, with its fix, after the table. */
function row(finding: DiagnosisItem): string {
  const { status, check, text } = finding;
  const lines = safeLines(status === 'warn' ? `${text.trimEnd()}\nNext: ${adviceOf(finding)}` : text);
  const label = (status === 'fail' ? 'FAIL' : status).padEnd(STATUS_WIDTH) + check.padEnd(CHECK_WIDTH);
  return label + (status === 'fail' ? lines.slice(0, 1) : lines).join(`\n${' '.repeat(label.length)}`);
}

const withStatus = ({ checks, trials }: Diagnosis, wanted: DiagnosisItem['status']): DiagnosisItem[] =>
  [...checks, ...trials].filter(({ status }) => status === wanted);

export function renderDiagnosis(diagnosis: Diagnosis): string {
  const { ok, fixed, checks, trials } = diagnosis;
  const warnings = withStatus(diagnosis, 'warn').length;
  return [
    ...(fixed.length ? [...fixed, ''] : []),
    ...checks.map(row),
    '',
    'The installed hook, in a scratch repository with records of its own:',
    ...trials.map(row),
    ok ? `\nstrut is working${warnings ? `, with ${plural(warnings, 'warning')}` : ''}.` : '',
  ].join('\n');
}

export function renderFailures(diagnosis: Diagnosis): string {
  const failures = withStatus(diagnosis, 'fail');
  const lines = failures.map((it) => `[${it.check}] ${formatProblem({ problem: it.text, next: adviceOf(it) })}`);
  return safeLines([`${plural(failures.length, 'check')} failed.`, ...lines].join('\n')).join('\n');
}
