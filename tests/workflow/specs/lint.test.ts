import { describe, expect, test } from 'vitest';
import { parseSpecDocument } from '../../../src/workflow/specs/document.ts';
import { earsViolation } from '../../../src/workflow/specs/ears.ts';
import { lintSpec } from '../../../src/workflow/specs/lint.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { SPEC } from '../../support/worlds.ts';

async function lint(spec: string, tasks: string | null = null) {
  const s = scene();
  s.repo.put({ 'cart/spec.md': spec, 'cart/tasks.md': tasks });
  const { findings } = await asPerson(s, async (project) => lintSpec(project, 'cart/spec.md'));
  return findings.map(({ file, line, rule }) => `${file.slice('cart/'.length)}:${line} ${rule}`);
}

const REQ = 'When an item is added, the cart shall include its price.';
const AC = 'Given prices 2 and 3, when summed, then the total is 5.';

describe('EARS', () => {
  test.each([
    'The cart shall hold at most 100 items.',
    'strut shall not log secrets.',
    REQ,
    'While the user is signed in, the shop shall show their name.',
    'Where coupons are enabled, the cart shall accept one code.',
    'If the card is declined, then the shop shall keep the cart.',
    'While offline, when the user pays, the shop shall queue the order.',
    'Where sync is on, while offline, if the queue is full, then the app shall warn.',
    'WHEN a user signs in THEN the system SHALL greet them',
    'WHEN a user signs in THE SYSTEM SHALL greet them',
    'Totals: When an item is a, b, or c (e.g. A book), the cart shall add it. This helps buyers.',
    'The cart shall say whether it is empty, and when it was last changed.',
    'When `total(a, b)` is called, `Cart.total` shall return the sum.',
  ])('accepts %s', (text) => expect(earsViolation([text])).toBeUndefined());

  test.each([
    ['The cart should be quick.', '"should"'],
    ['Totals are right.', 'no "shall"'],
    ['The cart shall.', 'no response'],
    ['The cart shall not.', 'no response'],
    ['Shall add prices.', 'no system'],
    ['When an item is added, it shall be priced.', 'no system'],
    ['When an item is added shall count.', 'no system'],
    ['When, the cart shall add.', 'empty condition'],
    ['If the card is declined, the shop shall keep the cart.', 'without "then"'],
    ['After payment, the shop shall send a receipt.', 'does not begin'],
    ['Whenever an item is added the cart shall grow.', 'does not begin'],
    ['The cart shall add. Once paid, the shop shall ship.', 'does not begin'],
  ])('refuses %s', (text, fault) => expect(earsViolation([text])).toContain(fault));
});

test.each(
  Object.entries({
    'bold ids': `- **REQ-001**: ${REQ}\n- **AC-001 (REQ-001):** ${AC}`,
    'italics and code': `* _REQ-001_ — ${REQ}\n+ \`AC-001\` [REQ-001] ${AC}`,
    'numbers, bullets and boxes': `1) REQ-001. ${REQ}\n\n• [ ] AC-001: ${AC} (covers REQ-001)`,
    'bare lines': `REQ-001: ${REQ}\nAC-001 (REQ-001): ${AC}`,
    'other spellings': `- req-1: ${REQ}\n- AC_01 (REQ001): ${AC}`,
    'wrapped lines': `- REQ-001: When an item is\n  added, the cart\nshall include its price.\n- AC-001: ${AC} See\n  REQ-001.`,
    headings: `### REQ-001: Totals\n\nFor buyers.\n\n${REQ}\n\n#### AC-001\n- Given 2 and 3\n- Then 5`,
    tables: `| Id | Text | Priority |\n|--|--|--|\n| **REQ-001** | ${REQ} | Must |\n\nId | For | Text\n---|---|---\nAC-001 | REQ-001 | ${AC}`,
    'the requirement first in a row': `- REQ-001: ${REQ}\n\n| REQ-001 | AC-001 | ${AC} |`,
    nesting: `- REQ-001: ${REQ}\n  - AC-001: ${AC}`,
    'a link from the requirement': `- REQ-001: ${REQ}\n  - AC-001\n- AC-001: ${AC}`,
    'a matrix': `- REQ-001: ${REQ}\n- AC-001: ${AC}\n\n## Traceability\n| REQ-001 | AC-001 | cart.test.js |`,
    'a list after shall': `- REQ-001: When an item is added, the cart shall:\n  - add its price\n- AC-001 (REQ-001): ${AC}`,
    quotes: `> REQ-001: ${REQ}\n>\n> AC-001 (REQ-001): ${AC}`,
    'fences and comments': `${SPEC}\n\`\`\`\n- REQ-001: TODO <x>\n\`\`\`\n<!--\n- REQ-002: [NEEDS CLARIFICATION]\n-->`,
    mentions: `${SPEC}\n## Notes\nREQ-001 is the core. See [the guide](x.md), TODO.md, \`<name>\`, List<string>, a < b > c.<br>`,
    'CRLF and a BOM': `\ufeff${SPEC.replaceAll('\n', '\r\n')}`,
  }),
)('reads %s', async (_, spec) => {
  expect(await lint(spec)).toEqual([]);
  expect(parseSpecDocument(spec).entries).toMatchObject([
    { id: 'REQ-001', links: ['AC-001'] },
    { id: 'AC-001', links: ['REQ-001'] },
  ]);
});

test.each([
  ['- REQ-002: The cart shall round.', ['8 link']],
  ['- AC-002: It rounds.', ['8 link']],
  ['- AC-002 (REQ-001, REQ-009): It rounds.', ['8 link']],
  ['- AC-001 (REQ-001): It rounds.', ['8 duplicate']],
  ['- AC-002 (REQ-001): A cart holding items priced 2 and 3 totals 5', ['8 duplicate']],
  ['- AC-002 (REQ-001):', ['8 empty']],
  ['- AC-001.1 (REQ-001): It rounds.', ['8 id']],
  ['- It rounds.', ['8 id']],
  ['## More requirements\n- The cart shall round.', ['9 id']],
  ['- REQ-002: Carts must round. (AC-001)', ['8 ears']],
  ['\nRounding: TBD', ['9 placeholder']],
  ['\nBy <who>, for\n[FEATURE NAME].', ['9 placeholder', '10 placeholder']],
  ['\nRound [NEEDS\nCLARIFICATION: up?]', ['9 clarification']],
  ['\n```\n- REQ-002: hidden', ['9 markdown']],
])('finds the fault in %j', async (added, faults) =>
  expect(await lint(SPEC + added)).toEqual(faults.map((fault) => `spec.md:${fault}`)),
);

test.each([
  ['- [ ] T001 [P] [US1] Sum (AC-001 to AC-002)', []],
  ['- [ ] T001 Sum (REQ-001)', []],
  ['- [ ] T001 Sum', []],
  ['- [ ] T001 Sum (AC-001)', ['1 tasks']],
  ['- [ ] T001 Sum (REQ-001)\n- [ ] T002 Round (AC-007)', ['2 link']],
  ['- [ ] T001 Sum\n- [ ] T001 Round', ['2 tasks']],
  ['- [ ] T001 Sum (depends on T009)', ['1 tasks']],
  ['- [ ] T001 <what>', ['1 placeholder']],
])('judges the tasks %j', async (tasks, faults) =>
  expect(await lint(`${SPEC}- AC-002 (REQ-001): It rounds.`, tasks)).toEqual(faults.map((it) => `tasks.md:${it}`)),
);

test('the command finds the spec, and exits by what it finds', async () => {
  const s = scene('ready');
  for (const given of [[], ['001'], ['specs/001-cart'], ['specs/001-cart/spec.md']]) {
    const stdout = 'specs/001-cart/spec.md: 1 requirement, 1 criterion, no problems.\n';
    expect(await s.strut('spec', 'lint', ...given)).toMatchObject({ code: 0, stdout });
  }
  expect(await s.strut('spec', 'lint', 'nowhere')).toMatchObject({ code: 2 });

  await s.strut('spec', 'new', 'search');
  const template = await s.strut('spec', 'lint', 'search');
  expect(template).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('specs/002-search/spec.md:7: A placeholder'),
  });
  expect(JSON.parse((await s.strut('spec', 'lint', 'search', '--json')).stdout)).toMatchObject({ ok: false });
});
