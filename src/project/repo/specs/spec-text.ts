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

/** What a tool fills in when it copies its template. */
const METADATA = /^\W*(feature branch|created|status|input|date|author)\W*:/i;
const PLACEHOLDERS = /\[[^\]]*\](?!\()|<[^>]*>|\b(todo|tbd|tba|wip|placeholder|n\/a)\b/gi;

const wordsOf = (line: string) =>
  line
    .replace(PLACEHOLDERS, '')
    .replace(/[^\p{L}]+/gu, '')
    .toLowerCase();

/** Most specs show within this many lines that they are written, which spares a hook call parsing the rest. */
const OPENING_LINES = 12;

function bodyOf(source: string[]): string[] {
  const { lines, headings } = parseMarkdown(source);
  for (const { start, end } of headings) lines.fill('', start, end);
  return lines;
}

/** Someone has written in this spec: it holds more than headings, placeholders and lines of a template. */
export function isSpecWritten(text: string, otherTemplate = ''): boolean {
  const given = new Set(['', ...splitLines(`${specTemplate('')}${otherTemplate}`).map(wordsOf)]);
  const isOwn = (line: string) => !METADATA.test(line) && !given.has(wordsOf(line));
  const source = splitLines(text);
  // Later lines can make a heading of the opening's last line, or close front matter or a comment that it starts.
  const opening = bodyOf(source.slice(0, OPENING_LINES)).slice(0, -1);
  const isSettled = !/^\s*---/.test(text) && !source.slice(0, OPENING_LINES).some((line) => /\S.*<!--/.test(line));
  return (isSettled && opening.some(isOwn)) || bodyOf(source).some(isOwn);
}
