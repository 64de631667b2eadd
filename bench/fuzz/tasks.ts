import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseTaskList, type Task } from '../../src/project/repo/tasks/task-list.ts';
import { BadInput } from '../../src/shared/errors.ts';
import { markTaskDone } from '../../src/workflow/claims/mark-done.ts';
import { ROOT } from '../../tests/support/environment.ts';
import { assertSame, assertThat, encodingVariants, resultOrRefusal, type Target } from './target.ts';

const GRAMMAR = {
  line: [...Array(8).fill('‹indent›‹marker›‹box› ‹id›‹title›'), '‹indent›‹title›', '‹other›', '‹other›‹line›', ''],
  indent: ['', '', '', '', ' ', '  ', '    ', '\t', '> ', '>   ', '\u00a0'],
  marker: ['- ', '- ', '- ', '* ', '+ ', '1. ', '12) ', '-', '', '• ', '\\- ', '### ', '- - '],
  box: ['[ ]', '[ ]', '[ ]', '[x]', '[X]', '[]', '[-]', '[ x ]', '[✅]', '[ ]*', '\\[ \\]', '[_]', '[  ]', '[\u00a0]'],
  id: [
    '',
    'T‹n›‹n›‹n› ',
    'T‹n›‹n›‹n›: ',
    '**T‹n›‹n›** ',
    '‹n›.‹n› ',
    '‹n›‹n›. ',
    'AB-‹n›‹n› ',
    '[P] T‹n›‹n› ',
    'Task ‹n› ',
  ],
  n: [...'0123456789'],
  title: [
    'Sum',
    'Café ☕ 日本',
    '‹title› ‹title›',
    '‹title› (depends on ‹id›)',
    'deps: ‹id›- ‹id›',
    '[a](b.md)',
    '`[ ]`',
    '‹other›',
  ],
  other: [
    '## Phase',
    '```\n‹line›\n```',
    '~~~\n‹line›\n~~~',
    '<!-- ‹title› -->',
    '<!-- [‹n›]\n‹line›\n-->',
    '---',
    '| a | b |',
    '<details>',
  ],
};
const PIECES = [
  '[',
  ']',
  '[ ]',
  '- ',
  '\n',
  '\n- [ ] a',
  '`',
  '```',
  '<!--',
  '-->',
  '> ',
  '  ',
  '1.',
  'T1',
  '*',
  '(',
  ' depends on T1',
];
const SAMPLES = [
  'example/recording/05.tasks.strut-planner/specs/coupons/tasks.md',
  'tests/project/repo/task-list.test.ts',
];

const withoutBoxes = (read: Task[] | BadInput) =>
  read instanceof BadInput ? read.message : read.map(({ checkbox: _, ...task }) => task);

export function tasks(scratch: string): Target {
  const file = join(scratch, 'TODO.md');
  const samples = SAMPLES.flatMap((path) => readFileSync(join(ROOT, path), 'utf8').match(/.*\[.\].*/g) ?? []);
  const read = (text: string | Buffer) => resultOrRefusal(() => parseTaskList(text, 'TODO.md'));

  async function checkMarkDone(input: string, before: Task[], task: Task): Promise<void> {
    writeFileSync(file, input);
    markTaskDone(file, task.id);
    const after = readFileSync(file, 'utf8');
    const ticked = before.map((it): Task => (it === task ? { ...it, state: 'done' } : it));
    assertSame(
      withoutBoxes(await read(after)),
      withoutBoxes(ticked),
      'marking a task done changes the list in some other way',
    );
    const outsideBoxes = (text: string) => text.replace(/\[[^[\]]{0,10}\]/g, '[]');
    assertSame(outsideBoxes(after), outsideBoxes(input), 'marking a task done changes text outside a box');
  }

  return {
    make(random) {
      const line = () =>
        random.oneIn(20) ? random.pick(samples).replaceAll('\\n', '\n') : random.expand(GRAMMAR, '‹line›');
      const text = `${random.some(12, line).join('\n')}\n`;
      return random.oneIn(2) ? random.mutate(text, PIECES) : text;
    },

    async check(input, random) {
      const found = await read(input);
      for (const [how, text] of Object.entries(encodingVariants(input))) {
        assertSame(withoutBoxes(await read(text)), withoutBoxes(found), `${how} changes what is read`);
      }
      if (found instanceof BadInput) {
        assertThat(
          /^TODO\.md(:\d+:|: Lines \d+| is UTF-16| .*limit)/.test(found.message),
          'an error names no line',
          found.message,
        );
        return false;
      }
      const longer = await read(`${input}\n\n# More\n\n- [ ] ZZ-987654 Last\n`);
      const isSeen = longer instanceof BadInput || longer.at(-1)?.id === 'ZZ-987654';
      assertThat(isSeen, 'a plain task at the end is silently missed');
      assertThat(
        found.every(({ id, parent }) => parent !== id),
        'a task is its own parent',
      );
      if (found.length) await checkMarkDone(input, found, random.pick(found));
      return true;
    },
  };
}
