import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acceptPolicy } from '../../support/accept.ts';
import { must, workflow } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import {
  CLASSIFY,
  complete,
  hand,
  inFolder,
  LAST,
  missing,
  owing,
  PASS,
  read,
  running,
  SCAN,
  start,
} from './handing.ts';

const REVIEWER = { agent_type: 'review-agent' };

test('an output is written during its step, by its agent', async () => {
  const s = await inFolder([owing('review'), owing('scan'), CLASSIFY]);
  expect((await hand(s, 'review', PASS, 'implementer')).text).toContain('Only the agent review-agent');
  expect((await hand(s, 'review', PASS, null)).text).toContain('the main session');
  expect((await hand(s, 'review', PASS, 'my-review-agent')).decision).toBe('deny');
  expect((await hand(s, 'scan', SCAN)).text).toContain('an output of step scan');
  expect((await hand(s, 'review', PASS, 'strut:review-agent')).decision).toBe('pass');
  await complete(s);
  expect((await hand(s, 'review', PASS)).text).toContain('an output of step review');
});

test('no tool gets round that, or changes what the engine makes', async () => {
  const s = await running([owing('review'), LAST]);
  for (const command of [
    'echo {} > .pipeline/review.json',
    'cd .pipeline && cp ../package.json REVIEW.json',
    'mv package.json .pipeline/review.json',
    `node -e "require('fs').writeFileSync('.pipeline/review.json', '{}')"`,
    'rm -r .pipeline',
    ...['request.md', 'classification.json', 'diff.patch', 'must-never.md', 'schemas/review.schema.json'].map(
      (name) => `echo x > .pipeline/${name}`,
    ),
  ])
    expect((await s.call('Bash', { command })).gates, command).toContain('workflow-gate');
  expect((await s.askWrite('.pipeline/notes.md')).decision).toBe('pass');
  expect((await s.call('Bash', { command: 'cat .pipeline/request.md' })).decision).toBe('pass');
});

test('the agent may use a heredoc or an edit, but not a program whose output strut cannot foresee', async () => {
  const s = await inFolder([owing('review')]);
  const text = `${JSON.stringify(PASS)}\n`;
  await s.call('Bash', { command: `cat > .pipeline/review.json <<'EOF'\n${text}EOF` }, REVIEWER);
  s.repo.put({ '.pipeline/review.json': text });
  expect(await missing(s)).toBe('');
  const edit = { file_path: join(s.dir, '.pipeline/review.json'), old_string: 'says', new_string: 'asks' };
  await s.call('Edit', edit, REVIEWER);
  s.repo.put({ '.pipeline/review.json': text.replace('says', 'asks') });
  expect(await missing(s)).toBe('');
  expect((await s.call('Bash', { command: './make > .pipeline/review.json' }, REVIEWER)).text).toContain('Write tool');
});

test('what a script leaves does not count, nor what a gate in warn mode lets by', async () => {
  const s = await inFolder([owing('review')], { '.strut.yml': 'gates: { workflow-gate: warn }' });
  await acceptPolicy(s);
  s.repo.put({ '.pipeline/review.json': JSON.stringify(PASS) });
  expect(await missing(s)).toContain('did not see review-agent write');
  expect((await hand(s, 'review', PASS, 'implementer')).decision).toBe('pass');
  expect(await missing(s)).toContain('did not see review-agent write');
  await hand(s, 'review', { ...PASS, summary: 'Other words.' });
  s.repo.put({ '.pipeline/review.json': JSON.stringify(PASS) });
  expect(await missing(s)).toContain('did not see review-agent write');
});

test('a verdict lasts while the code and the spec do, and not into the next round', async () => {
  const s = await running([owing('review'), LAST]);
  const [spec = ''] = s.repo.ask('ls-files', '-co', 'specs/*/spec.md').split('\n');
  for (const [file, part] of [
    ['src/cart.js', 'code'],
    [spec, 'spec'],
  ] as const) {
    await hand(s, 'review', PASS);
    s.repo.put({ 'TODO.md': `About the ${part}.` }).git('commit', '-qm', 'Tick', 'TODO.md');
    expect(await missing(s)).toBe('');
    s.repo.put({ [file]: `${read(s, file)}\n// More.\n` });
    expect(await missing(s)).toContain(`older than the ${part}. Next: have the agent review-agent review again`);
  }
  await hand(s, 'review', PASS);
  await complete(s);
  await must(workflow(s, 'back', 'review', '--reason', 'Again'));
  expect(await missing(s)).toContain('is missing');
  s.repo.put({ '.pipeline/review.json': JSON.stringify(PASS) });
  expect(await missing(s)).toContain('did not see');
});

test('in a folder without git, an output is not a disallowed change', async () => {
  const step = { ...owing('review'), allow: { write: [] } };
  const s = await inFolder([step, LAST]);
  expect((await hand(s, 'review', PASS)).decision).toBe('pass');
  expect(await missing(s)).toBe('');
});

test('a forbidden command is refused at every step', async () => {
  const s = await start(scene(), [{ id: 'first' }, LAST], { forbid: ['npm publish'] });
  for (const _step of ['first', 'last']) {
    expect((await s.call('Bash', { command: 'true && npm -s publish' })).text).toContain('never runs `npm publish`');
    expect((await s.call('Bash', { command: 'echo npm publish' })).decision).toBe('pass');
    await complete(s);
  }
  expect((await s.call('Bash', { command: 'npm publish' })).decision).toBe('pass');
});

test('a frozen test leads back to its step, not on past a review', async () => {
  const writes = (id: string, ...write: string[]) => ({ id, allow: { write } });
  const s = await running([writes('tests', 'test'), writes('code', 'source'), owing('review'), writes('tidy', 'test')]);
  await complete(s);
  expect((await s.askWrite('tests/cart.test.js')).text).toContain('strut-workflow back tests');
});
