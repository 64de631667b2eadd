// What a loop leaves for later: a backlog of findings that did not fail a review, and lessons for the next loops.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import { terminalSafe } from '../../shared/text.ts';
import { formatReviewFinding } from '../../workflow/actions/published-text.ts';
import { PIPELINE_DIR } from '../../workflow/outputs.ts';
import type { LoopJournal } from './journal.ts';

const MAX_LINE = 400;

/** Adds the lines that the file lacks. It uses one append, so that parallel loops do not overwrite each other. */
function addLines(root: string, name: string, heading: string, lines: string[]): void {
  const file = join(root, PIPELINE_DIR, name);
  const text = readText(file);
  const added = [...new Set(lines)].filter((line) => !text?.includes(line));
  if (added.length) appendFileSync(file, `${text === undefined ? `# ${heading}\n\n` : ''}${added.join('\n')}\n`);
}

export function saveLessonsAndBacklog(journal: LoopJournal): void {
  const { root, metadata } = journal;
  const item = (text: string) => `${metadata.spec}: ${terminalSafe(text).slice(0, MAX_LINE)}`;
  const findingsOf = (passed: boolean) =>
    journal.events('findings').flatMap(({ verdict, findings }) => ((verdict === 'PASS') === passed ? findings : []));
  const failedChecks = journal
    .events('stage')
    .flatMap(({ stage, outcome, why }) => (stage === 'verify' && outcome !== 'completed' && why) || []);
  const lessons = [
    ...findingsOf(false).map((finding) => formatReviewFinding(finding) + (finding.fix ? ` Fix: ${finding.fix}` : '')),
    ...failedChecks,
  ].map((lesson) => `- ${item(lesson)}`);
  const backlog = findingsOf(true).map((finding) => `- [ ] ${item(formatReviewFinding(finding))}`);
  addLines(root, 'backlog.md', 'Findings that reviews let through', backlog);
  addLines(root, 'memory.md', 'What sent earlier loops back', lessons);
}
