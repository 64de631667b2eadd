import { formatProblem } from '../../shared/problem.ts';
import { plural, splitLines, terminalSafe } from '../../shared/text.ts';
import type { Diagnosis, DiagnosisItem } from '../doctor/doctor.ts';
import type { Paint, Style } from './frame/colour.ts';

const STATUS_WIDTH = 9;
const CHECK_WIDTH = 17;
const STYLES: Record<string, Style> = { ok: 'good', warn: 'warn', fail: 'bad' };

/** A result may quote a project's files, so control characters are escaped. Indentation is kept. */
const safeLines = (text: string): string[] =>
  splitLines(text).map((line) => line.replace(/\S+/g, (word) => terminalSafe(word)).replace(/[^\S ]/g, ' '));

const adviceOf = ({ next = '', fixable }: DiagnosisItem): string =>
  fixable && !next.includes('--fix') ? `run \`strut doctor --fix\`, or ${next}` : next;

/** A failure shows only its first line here. `renderFailures` gives all of it, with its fix, after the table. */
function row(item: DiagnosisItem, paint: Paint): string {
  const { status, check, text } = item;
  const advice = status === 'warn' ? [paint('bold', 'Next:'), safeLines(adviceOf(item)).join('\n')].join(' ') : '';
  const lines = [...safeLines(advice ? text.trimEnd() : text), ...splitLines(advice)];
  const name = check.padEnd(CHECK_WIDTH);
  const label = paint(STYLES[status], status === 'fail' ? 'FAIL' : status, STATUS_WIDTH) + name;
  return label + (status === 'fail' ? lines.slice(0, 1) : lines).join(`\n${' '.repeat(STATUS_WIDTH + name.length)}`);
}

const withStatus = ({ checks, trials }: Diagnosis, wanted: DiagnosisItem['status']): DiagnosisItem[] =>
  [...checks, ...trials].filter(({ status }) => status === wanted);

export function renderDiagnosis(diagnosis: Diagnosis, paint: Paint): string {
  const { ok, fixed, checks, trials } = diagnosis;
  const warnings = withStatus(diagnosis, 'warn').length;
  return [
    ...(fixed.length ? [...fixed, ''] : []),
    ...checks.map((item) => row(item, paint)),
    '\nThe installed hook, tested in a scratch repository with a separate log and database:',
    ...trials.map((item) => row(item, paint)),
    ok ? `\nstrut is working${warnings ? `, with ${plural(warnings, 'warning')}` : ''}.` : '',
  ].join('\n');
}

export function renderFailures(diagnosis: Diagnosis): string {
  const failures = withStatus(diagnosis, 'fail');
  const lines = failures.map((it) => `[${it.check}] ${formatProblem({ problem: it.text, next: adviceOf(it) })}`);
  return safeLines([`${plural(failures.length, 'check')} failed.`, ...lines].join('\n')).join('\n');
}
