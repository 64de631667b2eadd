import fc from 'fast-check';
import { expect, test } from 'vitest';
import { updateManagedSections } from '../../../modules/memory/managed-sections.ts';

const refresh = (file: string, task = 'Task: new', add = true) =>
  updateManagedSections(
    Buffer.from(file, 'latin1'),
    { 'Active Task': [task], 'Conversation Context': ['Said: this'] },
    add,
  ).toString('latin1');

const unmarked = (text: string) => text.replace(/ <!-- strut \w+ -->/g, '');

const block = fc.oneof(
  fc
    .uint8Array({ min: 14, maxLength: 20 })
    .map((bytes) => `x${Buffer.from(bytes).toString('latin1').replaceAll('<', '')}`),
  fc.constantFrom(
    '- item\n- \xff\xfe  ',
    '```md\n## Active Task\nkept\n```',
    '~~~\n# Conversation Context\n~~~',
    '<!--\n## Active Task\n-->',
    'text\n\n    ## Active Task',
    '> quoted',
    '***',
  ),
);
const body = fc.array(block, { maxLength: 3 }).map((blocks) => blocks.map((it) => `${it}\n\n`).join(''));
const heading = (title: string) =>
  fc.constantFrom(`## ${title}\n`, `# ${title.toUpperCase()} #\n`, `${title}\n---\n`, `### **${title}:**\n`);
const theirs = fc
  .array(fc.tuple(fc.constantFrom('Corrections', 'Learnings', 'Active Tasks of others').chain(heading), body), {
    maxLength: 2,
  })
  .map((sections) => sections.flat().join(''));
const hostile = fc
  .array(fc.constantFrom('\n', '\r', '## Corrections', '```', '<!--', '---', '===', ' ', 'é'))
  .map((it) => it.join(''));
const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

test('any file keeps every byte, in the two sections too, whatever is written into them', () => {
  const parts = fc.tuple(theirs, heading('Active Task'), body, theirs, heading('Conversation Context'), body, theirs);
  const form = fc.record({
    eol: fc.constantFrom('\n', '\r\n', '\r'),
    bom: fc.constantFrom('', '\xef\xbb\xbf'),
    bare: fc.boolean(),
  });
  fc.assert(
    fc.property(parts, form, hostile, (given, { eol, bom, bare }, text) => {
      const [a, h1, old1, b, h2, old2, c] = given.map((it, at) =>
        (bare && at === 6 ? it.trimEnd() : it).replaceAll('\n', eol),
      );
      const once = refresh(bom + a + h1 + old1 + b + h2 + old2 + c, text);
      const own = `${eol}- [^\\r\\n]* -->(?:${eol}){1,2}`;
      expect(once).toMatch(
        new RegExp(`^${literal(bom + a + h1)}${own}${literal(old1 + b + h2)}${own}${literal(old2 + c)}$`),
      );
      expect(refresh(once)).toBe(refresh(bom + a + h1 + old1 + b + h2 + old2 + c));
    }),
    { seed: 8, numRuns: 300 },
  );
});

test('any bytes without the sections stay at the start', () => {
  const pieces = fc.array(fc.oneof(block, hostile)).map((it) => it.join('\n').replaceAll(/Active|Conversation/g, ''));
  fc.assert(
    fc.property(pieces, (file) => refresh(file).startsWith(file)),
    { seed: 8 },
  );
});

test.each([
  ['a subsection', '### Mine\nkept'],
  ['a heading with no space', '##Corrections\nkept'],
  ['an unclosed fence', '```\n## Corrections\nkept\n'],
  ['a fence that pairs with a later one', '```\n## Corrections\nkept\n```js\nx\n```\n'],
  ['an unclosed comment', '<!--\n## Corrections\nkept\n'],
])('%s stays', (_, rest) => {
  expect(unmarked(refresh(`## Active Task\nold\n\n${rest}`, 'Task: new', false))).toBe(
    `## Active Task\n\n- Task: new\n\nold\n\n${rest}`,
  );
});

test('a missing section is added, in the style of the file', () => {
  expect(unmarked(refresh('# Active Task\r\n# Mine\r\nkept'))).toBe(
    '# Active Task\r\n\r\n- Task: new\r\n\r\n# Mine\r\nkept\r\n\r\n# Conversation Context\r\n\r\n- Said: this\r\n',
  );
});

test("a line of strut's is the person's once they edit it, but not once a formatter does", () => {
  const once = refresh('## Active Task\n', 'Task: a_b', false);
  const again = (edited: string) => unmarked(refresh(edited, 'Task: new', false));
  expect(again(once.replace('a_b', 'a_b, and ask Ann'))).toBe(
    '## Active Task\n\n- Task: new\n\n- Task: a_b, and ask Ann\n',
  );
  expect(again(once.replace('- Task: a_b', 'Above\n* Task: a\\_b'))).toBe('## Active Task\n\nAbove\n- Task: new\n');
});
