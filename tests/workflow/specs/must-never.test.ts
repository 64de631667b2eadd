import { expect, test } from 'vitest';
import { readMustNeverRules } from '../../../src/workflow/specs/must-never.ts';
import type { Files } from '../../support/repo.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';

function rulesOf(files: Files) {
  const s = scene();
  s.repo.put(files);
  return asPerson(s, async (project) => readMustNeverRules(project));
}

const FILE = '.claude/rules/web/security.md';

test.each([
  [...'MUST NEVER: log a password\nMUST NEVER: trust the client\n'].join('\0'),
  'MUST NEVER: log a password.\nMUST NEVER: trust the client.',
  '\ufeff- **MUST NEVER:** trust the\r\n  client\r\n* **Must never**: Log a password\r\n',
  '## MUST NEVER\n1. log a password\n2. trust the client\n## Style\n- tabs',
  'MUST NEVER:\n\n- log a password\n- trust the client\n\nWrite `MUST NEVER:` lines so:\n```\nMUST NEVER: x\n```',
  '- Handlers MUST NEVER: log a password\n<!-- MUST NEVER: y -->\n\n| MUST NEVER: | trust the client |',
])('gives the same ids for %j', async (text) => {
  const ids = async (rules: string) => (await rulesOf({ [FILE]: rules })).map(({ id }) => id).sort();
  expect(await ids(text)).toEqual(await ids('- MUST NEVER: trust the client\n- MUST NEVER: log a password'));
  expect(await ids(text)).toEqual([expect.stringMatching(/^MN-[\da-f]{4}$/), expect.any(String)]);
});

test('reads the files that policy names', async () => {
  const files = { [FILE]: 'MUST NEVER: a', 'SECURITY.md': '# Rules\n\nMUST NEVER: b' };
  expect(await rulesOf(files)).toMatchObject([{ text: 'a', file: FILE, line: 1 }]);
  const policy = { '.strut.yml': 'specs: { security_rules: [SECURITY.md] }' };
  expect(await rulesOf({ ...files, ...policy })).toMatchObject([{ text: 'b', file: 'SECURITY.md', line: 3 }]);
});

test('no two rules share an id', async () => {
  const rules = await rulesOf({ [FILE]: Array.from({ length: 1000 }, (_, n) => `- MUST NEVER: do ${n}`).join('\n') });
  expect(new Set(rules.map(({ id }) => id)).size).toBe(1000);
});
