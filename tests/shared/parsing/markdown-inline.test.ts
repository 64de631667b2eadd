import { expect, test } from 'vitest';
import { plainText } from '../../../src/shared/parsing/markdown-inline.ts';
import { parseSpecDocument, statementsOf } from '../../../src/workflow/specs/document.ts';

const statements = (spec: string) => parseSpecDocument(spec).entries.flatMap(statementsOf);

test.each([
  'Words are joined by `_`, or by `*`.',
  'Words are joined by _ or by "_", and never by "_" twice.',
  'It keeps `**bold**`, `[a](b)`, `<br>`, `a\\.b` and `` `_` ``.',
  'It passes *args and **kwargs to __init__.',
  'The _id and the _rev of user_name stay.',
  'It matches src/**/*.ts, lib/**/*.js, *.md and *.txt.',
  'Both 2 ** 8 and 2**8 are 2*128, or 2 * 128, or 4**4.',
  'It calls handlers[0](event) with <T> | null.',
  '-5 is refused.',
  '--force is refused.',
  '.env is refused.',
])('a criterion keeps its text: %s', (text) => {
  expect(statements(`- **AC-001** (REQ-001): ${text}`)).toEqual([text]);
});

test.each([
  ['**a** *b* _c_ __D__ ***e*** **f *g*** __shall__', 'a b c D e f g shall'],
  ['**`_`** and _snake_case_', '`_` and snake_case'],
  ['**Given **a cart, **When**paid', 'Given a cart, Whenpaid'],
  ['** REQ-001 **: text', 'REQ-001 : text'],
  ['**REQ-001: never closed', 'REQ-001: never closed'],
  ['_Requirements: 1.1,', 'Requirements: 1.1,'],
  ['系统**必须**保存', '系统必须保存'],
  ['\\*a\\* [the guide](docs/a_b_.md)<br>next', '*a* the guide next'],
])('markup is taken out of %s', (markdown, text) => expect(plainText(markdown)).toBe(text));

test('emphasis and a code span may be wrapped', () => {
  expect(statements('- AC-001: It *is\n  joined* by `a *\n  b* _`.')).toEqual(['It is joined by `a * b* _`.']);
});

test('a cell keeps its bars, and counts even if it is only punctuation', () => {
  expect(statements('| AC-001 | a \\| b | `_` |')).toEqual(['a | b', '`_`']);
});
