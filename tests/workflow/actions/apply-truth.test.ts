import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { TruthOutput } from '../../../src/workflow/contracts/output-types.ts';
import { planTruthEdits } from '../../../src/workflow/contracts/truth-edits.ts';
import { Repo } from '../../support/repo.ts';
import { must, workflow } from '../../support/running-workflow.ts';
import { scratchDir } from '../../support/scratch.ts';
import { complete, hand, LAST, NO_TRUTH, owing, read, running } from '../contracts/handing.ts';

const MAP = 'docs/system-map.md';
const TRUTH: TruthOutput = {
  proposals: true,
  decisions: [{ title: 'Round once', decision: 'At the end.', reason: 'Cents add up.' }],
  system_map: [
    { section: 'parts', text: '- Discounts' },
    { section: 'Data', text: 'In memory, at $& a café.', replaces: 'In memory' },
    { section: 'Jobs', text: 'None.' },
  ],
  rules: [{ file: 'security.md', text: 'MUST NEVER: trust a price from the client.' }],
};

test('proposals are added in place, and once', async () => {
  const before = '\uFEFF# Map\r\n\r\n```\r\n# Parts\r\n```\r\n## Parts\r\n* Cart  \r\n\r\n## Data\r\nIn memory';
  const s = await running([owing('truth'), { id: 'apply', run: 'apply-truth' }, LAST], { [MAP]: before });
  await hand(s, 'truth', TRUTH);
  await complete(s);
  for (const _round of [1, 2]) {
    await complete(s);
    expect(read(s, MAP)).toBe(
      `${before.replace('Cart  ', 'Cart  \r\n- Discounts')}, at $& a café.\r\n\r\n## Jobs\r\n\r\nNone.\r\n`,
    );
    expect(read(s, 'docs/decision-log.md')).toBe(
      '# Decision log\n\n## Round once\n\n**Decision:** At the end.\n\n**Reason:** Cents add up.\n',
    );
    expect(read(s, '.claude/rules/security.md')).toBe('# Rules\n\n- MUST NEVER: trust a price from the client.\n');
    await must(workflow(s, 'back', 'apply', '--reason', 'Again'));
  }
});

test('a person may edit the proposals before accepting them', async () => {
  const accept = { id: 'accept', completion: { require_approval: ['.pipeline/truth.json'] } };
  const s = await running([owing('truth'), accept, { id: 'apply', run: 'apply-truth' }, LAST]);
  await hand(s, 'truth', { ...TRUTH, system_map: [] });
  await complete(s);
  s.repo.put({ '.pipeline/truth.json': read(s, '.pipeline/truth.json').replace('Round once', 'Round last') });
  await must(s.person('approve'));
  await workflow(s, 'complete', 'accept');
  await must(workflow(s, 'complete', 'apply'));
  expect(read(s, 'docs/decision-log.md')).toContain('## Round last');
});

test('bytes that are not UTF-8 survive, and a link out of the project is refused', () => {
  const { dir } = new Repo(scratchDir()).put({ [MAP]: '' }).link('.claude', scratchDir());
  writeFileSync(join(dir, MAP), Buffer.from('# Caf\xe9\n', 'latin1'));
  const { files, errors } = planTruthEdits(dir, {
    ...NO_TRUTH,
    rules: TRUTH.rules,
    system_map: TRUTH.system_map.slice(2),
  });
  expect(files.get(MAP)).toEqual(Buffer.concat([readFileSync(join(dir, MAP)), Buffer.from('\n## Jobs\n\nNone.\n')]));
  expect(errors).toEqual([expect.stringContaining('a link out of the project')]);
});
