// Finds the signs of an unfinished document: placeholders, open questions and blocks that are never closed.

import { maskCodeSpans, parseMarkdown } from '../../shared/parsing/markdown.ts';
import { splitLines, terminalSafe } from '../../shared/text.ts';
import { finding, type LineFinding } from './finding.ts';
import type { ParsedSpec } from './forms/form.ts';

const HTML =
  'a|b|br|code|dd|details|div|dl|dt|em|h[1-6]|hr|i|img|kbd|li|ol|p|pre|span|strong|su[bp]|summary|t[dhr]|table|tbody|thead|ul';

const NEXT_BLOCK = /\n(?=[ \t]*(?:\n|[-*+#|]|\d+[.)]))/;

const QUESTION = /NEEDS[\s_-]+CLARIFICATION|(?<=\[)[Nn]eeds\s+[Cc]larification|[Nn]eeds [Cc]larification(?=:)/g;

const PLACEHOLDERS = [
  /\b(?:TODO|TBD|TBA|TBC|FIXME|XXX|tbd|[Ll]orem ipsum)\b(?!\.md)|\?{3,}/g,
  new RegExp(String.raw`(?<![\w"'/])<(?!(?:${HTML})(?:>| ?/| \w+=| open))\p{L}[\p{L} ,_-]{1,60}(?<! )>`, 'gu'),
  /(?<![\w"'/\]])\[(?!needs\s+clar|(?:docs|tests|refactor)\])(?:\p{L}[\p{L} _-]{3,60}|[^[\]\n]{0,80}e\.g\.[^[\]\n]{0,120})\](?![([]|: \S+\/)/giu,
  /(?<!["$])\{\{[\w .-]{1,60}\}\}/g,
];

/** Other tools' specs use brackets and words such as TODO freely, so only the blanks of their templates count. */
const TEMPLATE_BLANKS = [
  /\[(?:FEATURE(?: NAME)?|DATE|###-feature-name|Brief Title|initial state|expected outcome|boundary condition|error scenario|Entity ?\d|TBD|TODO)\](?!\()/g,
  /\[(?:Describe th(?:is|e main) |Explain the value|Add more user stories|What it represents|[A-Za-z /]{4,40}, e\.g\., ")[^\]]*\]/g,
  /(?<=\b(?:MUST|SHALL|shall|WHEN|THEN|[Aa]s an?|I want|so that)\W{1,3})(?:\[(?:event|response(?:\/action)?|role|feature|benefit|system)\]|\{\{[A-Z_]+\}\}|TBD\b)/g,
  /(?<=^\W*(?:N?FR|SC)-\d+\W+|^\s*\d+\. )(?:TBD|TODO)\W*$|<(?:existing-)?capability-path>/g,
];

/** Spec Kit's own checklist and guidelines speak of the marker. */
const ABOUT_QUESTIONS =
  /\b(?:No|If any) \[?NEEDS CLARIFICATION\]|NEEDS CLARIFICATION(?:: specific question\]|\]? (?:markers?|tags?|items?)\b)/g;

export function findUnfinishedText(text: string, form: ParsedSpec['form'] = 'strut'): LineFinding[] {
  const { lines, unclosed } = parseMarkdown(splitLines(text));
  // A code span may be wrapped, but ends with its paragraph or list item.
  const prose = lines
    .join('\n')
    .split(NEXT_BLOCK)
    .map(maskCodeSpans)
    .join('\n')
    .replace(ABOUT_QUESTIONS, '')
    .split('\n');
  const found: LineFinding[] = [];
  for (const [index, words] of prose.entries()) {
    const line = index + 1;
    // A line break may fall between NEEDS and CLARIFICATION.
    if ([...`${words} ${prose[line] ?? ''}`.matchAll(QUESTION)].some((match) => match.index < words.length)) {
      const next = 'answer the question, asking the person if needed, and write the answer in its place';
      found.push(finding(line, 'clarification', 'NEEDS CLARIFICATION is still open.', next));
    }
    const left = (form === 'strut' ? PLACEHOLDERS : TEMPLATE_BLANKS).flatMap((pattern) => words.match(pattern) ?? []);
    if (left.length) {
      const next = 'write what it stands for or, if it is meant as it is, put it in backticks';
      found.push(finding(line, 'placeholder', `A placeholder is left: ${terminalSafe(left.join(', '))}.`, next));
    }
  }
  if (!unclosed) return found;
  const problem = `This ${unclosed.what} is never closed, and hides all that follows.`;
  return [...found, finding(unclosed.index + 1, 'markdown', problem, 'close it')];
}
