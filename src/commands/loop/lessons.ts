// What outlives a loop: findings that it left for later, and lessons for the loops that follow.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { ReviewOutput } from '../../workflow/contracts/output-types.ts';
import { PIPELINE_DIR } from '../../workflow/outputs.ts';
import type { LoopJournal } from './journal.ts';

const MAX_LINE = 400;

export const formatReviewFinding = ({ severity, path, line, problem, cwe }: ReviewOutput['findings'][number]): string =>
  `${severity}${cwe ? ` ${cwe}` : ''}, ${path}${line ? `:${line}` : ''}: ${problem}`;

/** One append, so that loops side by side lose nothing. A line that is there already is not added again. */
function addLines(file: string, heading: string, lines: string[]): void {
  const text = readText(file);
  const fresh = [...new Set(lines)].filter((line) => !text?.includes(line));
  if (fresh.length) appendFileSync(file, `${text === undefined ? `# ${heading}\n\n` : ''}${fresh.join('\n')}\n`);
}

export function saveLessonsAndBacklog(journal: LoopJournal): void {
  const { root, metadata: record } = journal;
  const item = (text: string) => `${record.spec}: ${terminalSafe(text).slice(0, MAX_LINE)}`;
  const findingsOf = (passed: boolean) =>
    journal.events('findings').flatMap(({ verdict, findings }) => ((verdict === 'PASS') === passed ? findings : []));
  const failedChecks = journal
    .events('stage')
    .flatMap(({ stage, outcome, why }) => (stage === 'verify' && outcome !== 'completed' && why) || []);
  const lessons = [
    ...findingsOf(false).map((finding) => formatReviewFinding(finding) + (finding.fix ? ` Fix: ${finding.fix}` : '')),
    ...failedChecks,
  ];
  addLines(
    join(root, PIPELINE_DIR, 'backlog.md'),
    'Findings that reviews let through',
    findingsOf(true).map((finding) => `- [ ] ${item(formatReviewFinding(finding))}`),
  );
  addLines(
    join(root, PIPELINE_DIR, 'memory.md'),
    'What sent earlier loops back',
    lessons.map((lesson) => `- ${item(lesson)}`),
  );
}
