import { parseMarkdown } from '../../../shared/parsing/markdown.ts';
import { splitLines } from '../../../shared/text.ts';

export const specTemplate = (title: string): string => `# ${title}

## Problem
<!-- Who needs this, and what goes wrong without it? -->

## Requirements
- REQ-001: When <trigger>, the <system> shall <response>.

## Acceptance criteria
- AC-001 (REQ-001): Given <state>, when <action>, then <result>.

## Out of scope
<!-- What this change will not do. -->
`;

/** Lines that a tool fills in when it copies its template. */
const METADATA = /^\W*(feature branch|created|status|input|date|author)\W*:/i;
const PLACEHOLDERS = /\[[^\]]*\](?!\()|<[^>]*>|\{\{[^}]*\}\}|\b(todo|tbd|tba|wip|placeholder|n\/a)\b/gi;

const wordsOf = (line: string) =>
  line
    .replace(PLACEHOLDERS, '')
    .replace(/[^\p{L}]+/gu, '')
    .toLowerCase();

/** What is left of a line of Kiro's, OpenSpec's or Spec Kit's forms, once its blanks are taken out. */
const FORM_WORDS =
  /^(?:userstory|objective|asan?|iwant(?:to)?|sothat|given|when|then|while|where|if|and|the|system|shall|must|fr|sc)*$/;
const LABEL = /^[^:]{0,40}:(?=\W*[[<{][^\]]{2})/;

/** Some templates have instructions in plain prose. A copy is blank until it has a requirement or scenario of its own. */
function isBlankCopy(text: string): boolean {
  if (!/System MUST \[specific capability|<!-- Will be generated in \/kiro/.test(text)) return false;
  const statements = text.match(/^[\W\d]{0,20}(?:FR-\d|Given\b|Requirement \d).*|^.*\bshall\b.*/gim) ?? [];
  return statements.every((line) => /\[[^\]]{4,}\]/.test(line));
}

/** For most specs, this many lines are enough to see that they are written, which saves parsing the rest. */
const OPENING_LINES = 12;

function bodyOf(source: string[]): string[] {
  const { lines, headings } = parseMarkdown(source);
  for (const { start, end } of headings) lines.fill('', start, end);
  return lines;
}

/** Whether a spec holds more than headings, placeholders and lines of a known template or `otherTemplate`. */
export function isSpecWritten(text: string, otherTemplate = ''): boolean {
  if (isBlankCopy(text)) return false;
  const templateLines = new Set(['', ...splitLines(`${specTemplate('')}${otherTemplate}`).map(wordsOf)]);
  const isWritten = (line: string) =>
    !METADATA.test(line) && !templateLines.has(wordsOf(line)) && !FORM_WORDS.test(wordsOf(line.replace(LABEL, '')));
  const source = splitLines(text);
  // Later lines can turn the opening's last line into a heading, or close front matter or a comment that it starts.
  const opening = bodyOf(source.slice(0, OPENING_LINES)).slice(0, -1);
  const isOpeningFinal = !/^\s*---/.test(text) && !source.slice(0, OPENING_LINES).some((line) => /\S.*<!--/.test(line));
  return (isOpeningFinal && opening.some(isWritten)) || bodyOf(source).some(isWritten);
}
