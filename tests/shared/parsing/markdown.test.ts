import { expect, test } from 'vitest';
import { isSpecWritten } from '../../../src/project/repo/specs/spec-text.ts';
import { parseTaskList } from '../../../src/project/repo/tasks/task-list.ts';
import { parseMarkdown } from '../../../src/shared/parsing/markdown.ts';
import { splitLines } from '../../../src/shared/text.ts';
import { parseSpecDocument } from '../../../src/workflow/specs/document.ts';
import { findUnfinishedText } from '../../../src/workflow/specs/unfinished-text.ts';

const parse = (text: string) => parseMarkdown(splitLines(text));

test.each([
  '# Strip `<!--` comments',
  '# Strip ``<!-- ` `` comments',
  '# Strip \\<!-- comments',
  '# Strip <!-- comments',
  'Strip `all that starts\nwith <!--` from a page.',
  'Strip `<!--` and `-->`.',
  '```html\n<!-- open\n```',
  '    <!-- open',
  '<!--\n```\n-->',
  '<!--\n\n    indented -->',
  'Text <!-- it`s gone --> and `code`.',
  '---\ntitle: <!-- x\n---',
])('%j hides nothing after it, from any reader', (opening) => {
  const text = `${opening}\n\n- REQ-001: A --> B shall hold.\n- [ ] T001 Strip\n\n<!-- a note -->\n`;
  expect(isSpecWritten(text)).toBe(true);
  expect(parseSpecDocument(text).entries.map(({ id }) => id)).toEqual(['REQ-001']);
  expect(parseTaskList(text).map(({ id }) => id)).toEqual(['T001']);
  expect(findUnfinishedText(text)).toEqual([]);
});

test.each([
  ['# One #\ntext\n## C#', ['1 One', '2 C#']],
  ['One\n===\nTwo\n---', ['1 One', '2 Two']],
  ['##One\n#\u00a0Two\n#1 is no heading', ['2 One', '1 Two']],
  ['## One <!-- note -->', ['2 One']],
  ['<details>\n## One\n</details>', ['2 One']],
  ['---\ntitle: x\n# no\n---\n# One', ['1 One']],
  ['---\n# One\n---', ['1 One']],
  ['```\n# no\n```\n<!--\n# no\n-->\n\n    # no', []],
  ['Two lines\nof text\n---', []],
])('the headings of %j are %j', (text, headings) =>
  expect(parse(text).headings.map(({ level, title }) => `${level} ${title}`)).toEqual(headings),
);

test.each([
  ['a <!-- b --> c <!-- d -->', ['a  c ']],
  ['a <!-- b\nc --> d', ['a ', ' d']],
  ['`<!--` a <!-- b -->', ['`<!--` a ']],
  ['- a `\n- b <!-- c --> `', ['- a `', '- b  `']],
])('without its comments, %j is %j', (text, lines) => expect(parse(text).lines).toEqual(lines));

test('a placeholder in a code span that is wrapped is only mentioned', () => {
  expect(findUnfinishedText('Run `strut spec\nnew <name>` and `<other>`,\nthen <act>.')).toMatchObject([{ line: 3 }]);
});

test.each(['<!-- ', 'a <!-- ', '` `` ', '<!--\n', 'a <!--\n\n', '---\na: b\n\n'])('reads a megabyte of %j', (unit) => {
  const source = splitLines(`x\n\n${unit.repeat(1e6 / unit.length)}-->`);
  expect(parseMarkdown(source).lines).toHaveLength(source.length);
});

test.each([
  ['front matter', `---\n${'key: some words\n'.repeat(40)}---\n`],
  ['a comment', `# Title <!--\n${'some words\n'.repeat(40)}-->\n`],
  ['underlined headings', 'Title\n===\n\n'.repeat(40)],
  ['underlined headings, a line lower', `\n\n${'Title\n===\n\n'.repeat(40)}`],
])('a spec with only %s is unwritten, however long', (_, text) => {
  expect([isSpecWritten(text), isSpecWritten(`${text}\nSome words.`)]).toEqual([false, true]);
});
