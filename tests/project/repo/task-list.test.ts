import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tasksMentionedIn } from '../../../src/project/repo/tasks/branch-tasks.ts';
import { openSubtasks, outermostOpenTasks, parseTaskList } from '../../../src/project/repo/tasks/task-list.ts';

const ids = (text: string) => parseTaskList(text).map(({ id }) => id);

test.each([
  '- [ ] T001 Sum',
  '* [ ] T001: Sum',
  '+ [ ] **T001** Sum',
  '1. [ ] **T001:** Sum',
  '2) [ ] `T001` - Sum',
  '- [ ] [T001] Sum',
  '> - [ ] T001 Sum',
  '### [ ] T001 Sum',
  '\ufeff- [ ] T001 Sum\r\n',
  '- [] T001 Sum',
  '-[ ] T001 Sum',
  '- [ ]T001 Sum',
  '[ ] T001 Sum',
  '•\u00a0[\u00a0]\u00a0T001\u00a0Sum',
  '- \\[ \\] T001 Sum',
  '- [ ] T001 Sum <!-- later -->',
  '<details>\n- [ ] T001 Sum\n</details>',
])('%j is the open task T001', (text) => {
  expect(parseTaskList(text)).toMatchObject([{ id: 'T001', hasExplicitId: true, title: 'Sum', state: 'open' }]);
});

test.each([
  '```\n- [ ] T001 a\n```',
  '~~~md\n- [ ] T001 a\n~~~\n',
  '- Notes\n  ```\n  - [ ] T001 a\n  ```',
  '````md\n```js\na\n```\n- [ ] T001 a\n````',
  'Example:\n\n    - [ ] T001 a',
  '<!-- - [ ] T001 a -->',
  'Text <!--\n\n- [ ] T001 a\n\n-->',
  'Write `- [ ] T001 a`.',
  '- [x](https://example.com)',
  '- [P] means parallel, as in T001',
  '- [ ]',
])('%j holds no task', (text) => expect(ids(text)).toEqual([]));

test('Kiro: states, optional tasks, and parents by nesting or by number', () => {
  const text = '- [-] 1. Cart\n  - [X] 1.1 Sum\n    - _Requirements: 2.1_\n- [ ]* 1.2 Test\n- Later\n  - [ ] 2. Tax\n';
  expect(parseTaskList(text)).toMatchObject([
    { id: '1', state: 'started', parent: undefined, line: 1 },
    { id: '1.1', state: 'done', parent: '1', dependsOn: [] },
    { id: '1.2', optional: true, parent: '1', line: 4 },
    { id: '2', parent: undefined },
  ]);
});

test.each([
  ['[P] [US1] Text (depends on T001)', ['T001']],
  ['Depends on t001, T002 and T003.', ['T001', 'T002', 'T003']],
  ['(depends on T001–T003)', ['T001', 'T002', 'T003']],
  ['Text\n  - **Depends on:** T002', ['T002']],
  ['blocked by T999', ['T999']],
  ['depends on 3 services, unlike T001', []],
])('%j waits for %j', (text, needs) => {
  expect(parseTaskList(`- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c\n- [ ] T004 ${text}`)[3]?.dependsOn).toEqual(needs);
});

test('an id made from the text outlives ticking and reordering', () => {
  const [sum, tax, again] = ids('- [ ] UTF-8 sums\n- [ ] 3 taxes\n- [ ] UTF-8 sums');
  expect(ids('* [x]  3  taxes\r\n* [ ] UTF-8 sums')).toEqual([tax, sum]);
  expect(again).toBe(`${sum}-2`);
  expect(sum).toMatch(/^t-[0-9a-f]{8}$/);
});

test.each([
  ['- [ ] T001 a\n\n- [x] t001 b', 'Lines 1 and 3 both have the id t001'],
  ['- [ ] T001 a\n- [?] T002 b', 'TODO.md:2: T002 looks like a task'],
  ['- T001 [ ] a', 'TODO.md:1: T001 looks like a task'],
  ['| [ ] | T001 | a |', 'TODO.md:1: T001 looks like a task'],
  ['```\ncode\n- [ ] T001 a\n', 'TODO.md:1: This code fence hides'],
  ['```md\n```js\na\n```\n```\n- [ ] T001 a\n```\nb\n```\n', 'TODO.md:1: This code fence hides the task on line 6'],
  ['```js\na\n- [ ] T001 a\n```js\nb\n```\n', 'TODO.md:1: This code fence hides the task on line 3'],
  ['- [ ] T001 a\n  ```\n  - [ ] T002 b\n- [ ] T003 c\n', 'TODO.md:2: This code fence hides the task on line 3'],
  ['```\n```\n```\n- [ ] T001 a\n```\nb\n```\n', 'hides the task on line 4'],
  ['\n<!-- note\n- [ ] T001 a', 'TODO.md:2: This comment hides'],
  ['-\0 \0[\0', 'Save it as UTF-8'],
])('%j is reported', (text, message) => expect(() => parseTaskList(text, 'TODO.md')).toThrow(message));

test('50,000 tasks is the limit', () => {
  const list = '- [ ] Same\n'.repeat(50_000);
  expect(parseTaskList(list)).toHaveLength(50_000);
  expect(() => parseTaskList(`${list}- [ ] More`)).toThrow('limit of 50,000');
});

test('a box is found by its bytes, whatever comes before it', () => {
  const noise = fc.uint8Array({ min: 128, maxLength: 8 });
  const check = fc.property(
    noise,
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.constantFrom(' ', ''),
    (bytes, end, mark) => {
      const file = (box: string) =>
        Buffer.concat([Buffer.from('\ufeff- [ ] T1 '), bytes, Buffer.from(`${end}• [${box}] T2 é`)]);
      const { start, end: stop } = parseTaskList(file(mark))[1].checkbox;
      expect(Buffer.concat([file(mark).subarray(0, start), Buffer.from('x'), file(mark).subarray(stop)])).toEqual(
        file('x'),
      );
    },
  );
  fc.assert(check, { seed: 1 });
});

test.each([
  ['feat(t1): sum', ['T1']],
  ['T10 sum', []],
  ['AT1 sum', []],
  ['feature/ab-7-basket', ['AB-7']],
  ['Finish 1.1.', ['1.1']],
  ['Bump to 1.1.2', []],
])('%j names %j', (text, named) => {
  const tasks = parseTaskList('- [ ] T1 a\n- [ ] AB-7 b\n- [ ] 1.1 c');
  expect(tasksMentionedIn(text, tasks).map(({ id }) => id)).toEqual(named);
});

test.each([
  ['- [ ] 2.0 release notes\n- [ ] 2.0 upgrade guide', []],
  ['- [ ] Fix login\n- [ ] 3.12 support\n- [ ] 1.5x zoom', []],
  ['- [ ] 1.0 Cart\n  - [ ] 1.1 Sum', ['1.0', '1.1']],
  ['- [ ] 1.1 Sum\n- [ ] 1.2 Tax\n- [ ] Tidy up', ['1.1', '1.2']],
  ['- [ ] 1.2 Tax', ['1.2']],
  ['- [ ] T158 Sum\n- [ ] T158-1 Tax\n- [ ] T158-b Tip\n- [ ] T159-Fix it', ['T158', 'T158-1', 'T158-b', 'T159']],
])('%j has the ids %j', (text, expected) => {
  expect(parseTaskList(text).flatMap(({ id, hasExplicitId }) => (hasExplicitId ? id : []))).toEqual(expected);
});

test('a version stays in the title', () => {
  expect(parseTaskList('- [ ] 2.0 release notes')[0]?.title).toBe('2.0 release notes');
});

test('a workflow takes an open subtask of a ticked parent, and an open parent with its subtasks', () => {
  const tasks = parseTaskList('- [x] 1. A\n  - [ ] 1.1 B\n  - [ ]* 1.2 C\n- [ ] 2. D\n  - [ ] 2.1 E\n  - [ ]* 2.2 F\n');
  expect(outermostOpenTasks(tasks).map(({ id }) => id)).toEqual(['1.1', '2']);
  expect(openSubtasks(tasks, '2').map(({ id }) => id)).toEqual(['2.1']);
});
