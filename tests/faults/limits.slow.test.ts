// Each process has a capped heap and is killed if it hangs, so a blow-up fails the test.
import { describe, expect, test } from 'vitest';
import { readAnswer } from '../support/hook-answer.ts';
import { scene } from '../support/scene.ts';
import { bundle, exec } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';
import { Relay, toolCall, WAYS } from './relay.ts';

const MiB = 1 << 20;

const capped = ({ dir, home }, program, args, input) =>
  exec(process.execPath, ['--max-old-space-size=512', bundle(program), ...args], { home, cwd: dir, input });
const askHook = async (here, tool, input) =>
  readAnswer(await capped(here, 'hook', [], toolCall(here.dir, tool, input)));
const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join('');

describe.each(WAYS)('a payload, %s', (way) => {
  const relay = new Relay(way, true);

  test('of exactly 16 MiB is read to its end, and a larger one is refused', async () => {
    const { dir } = scene('ready');
    const call = (padding) =>
      toolCall(dir, 'Write', { file_path: 'a.md', content: `${padding} ${secrets.github_token}` });
    const sized = (bytes) => call(''.padEnd(bytes - call('').length, 'some words '));
    const { gates, text } = await relay.send(sized(16 * MiB));
    expect(gates, text).toEqual(['secret-scan']);
    expect(await relay.send(sized(16 * MiB + 2))).toMatchObject({
      decision: 'deny',
      text: expect.stringContaining('16 MiB'),
    });
  });
});

test('a call with 300,000 edits is refused', async () => {
  const edits = Array(300_000).fill({ old_string: 'a', new_string: 'b' });
  expect((await askHook(scene('ready'), 'MultiEdit', { file_path: 'a.md', edits })).text).toContain(
    '5,000 files or edits',
  );
});

describe('a shell command', () => {
  const here = scene('main');
  const WRITE = 'echo x > src/cart.js';
  const nested = (levels) => `${'( '.repeat(levels)}${WRITE}${' )'.repeat(levels)}`;

  test.each([
    ['1 MiB of heredoc', `${'cat > a.md <<E\n'.padEnd(MiB - WRITE.length - 3, '$a b\n')}\nE\n${WRITE}`],
    ['20,000 commands', `${'true;'.repeat(20_000)}${WRITE}`],
    ['a pipeline of 10,000', `cat README.md${'|cat'.repeat(10_000)} > src/cart.js`],
    ['2,000 writes', 'for i in {1..2000}; do echo x > src/f$i.js; done'],
    ['64 levels', nested(64)],
  ])('with %s is judged', async (_, command) => {
    expect((await askHook(here, 'Bash', { command })).gates).toContain('branch');
  });

  test.each([
    ['1 MiB', 'Bash', 'é'.repeat(MiB / 2).concat('a')],
    ['1 MiB', 'PowerShell', 'a'.repeat(MiB + 1)],
    ['64 levels', 'Bash', nested(65)],
    ['64 levels', 'Bash', '$('.repeat(MiB / 2)],
    ['64 levels', 'PowerShell', '('.repeat(MiB)],
    ['20 lines', 'Bash', `${'for i in ${y#>({ echo a; })}; do :; done\n'.repeat(21)}echo x > src/cart.js`],
    ['1,000 git operations', 'Bash', 'git push a b\n'.repeat(1001)],
  ])('past %s is refused in %s', async (limit, tool, command) => {
    expect(await askHook(here, tool, { command })).toMatchObject({
      decision: 'deny',
      text: expect.stringContaining(limit),
    });
  });
});

describe('a YAML file', () => {
  const here = scene('ready');
  const padded = (text, bytes) => `${text}\n`.padEnd(bytes, '# a comment\n');
  const STEPS = `name: big\nsteps:\n${lines(1000, (n) => `- { id: s${n}, description: ${'word '.repeat(190)}}`)}`;

  test('of exactly 1 MiB is enforced', async () => {
    here.repo.put({
      'workflows/big.yml': padded(STEPS, MiB),
      '.strut.yml': padded('branches: { protected: [001-*] }', MiB),
    });
    expect(await capped(here, 'strut-workflow', ['start', 'big'])).toMatchObject({ code: 0 });
    expect((await askHook(here, 'Write', { file_path: 'src/a.js', content: '' })).gates).toContain('branch');
  });

  test.each([
    ['limit of 1 MiB', padded('a: 1', MiB + 1)],
    ['nested too deeply', '['.repeat(MiB)],
    ['nested too deeply', '- '.repeat(MiB / 2)],
    ['nested too deeply', lines(1400, (n) => `${' '.repeat(n)}a:`)],
    ['aliases expand', `a0: &a0 [x, x]\n${lines(60, (n) => `a${n}: &a${n} [*a${n - 1}, *a${n - 1}]`)}`],
    ['aliases expand', `a0: &a0 { x: 1 }\n${lines(60, (n) => `a${n}: &a${n} { <<: [*a${n - 1}, *a${n - 1}] }`)}`],
    ['1,000 aliases', lines(40_000, (n) => `- &a${n} a\n- *a${n}`)],
    ['limit of 250,000', `[${'a,'.repeat(MiB / 2 - 1)}]`],
    ['never opened', '}'.repeat(MiB)],
    ['not valid YAML', 'a: "\n'.padEnd(MiB)],
  ])('is refused as a workflow and as policy: %s', async (cause, text) => {
    here.repo.put({ 'workflows/big.yml': text, '.strut.yml': text });
    const { code, stdout, stderr } = await capped(here, 'strut-workflow', ['validate', 'workflows/big.yml']);
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(await askHook(here, 'Write', { file_path: 'src/a.js', content: '' })).toMatchObject({
      gates: ['policy'],
      text: expect.stringContaining(cause),
    });
  });

  test('counts the steps inside each for_each', async () => {
    const group = (n) =>
      `- id: g${n}\n  for_each:\n    from: tasks\n    steps:\n${lines(100, (m) => `    - id: s${n}-${m}`)}`;
    here.repo.put({ 'workflows/big.yml': `name: big\nsteps:\n${lines(11, group)}`, '.strut.yml': null });
    expect((await capped(here, 'strut-workflow', ['validate', 'workflows/big.yml'])).stdout).toContain('1,000 steps');
  });
});

describe('a task list', () => {
  const here = scene('ready');
  const next = (text) => here.repo.put({ 'TODO.md': text }) && capped(here, 'strut', ['tasks', 'status', '--json']);

  test('of 50,000 tasks, each waiting for the next, is read', async () => {
    const { code, stdout } = await next(lines(50_000, (n) => `- [ ] T${n} Do it (depends on T${(n % 50_000) + 1})`));
    expect([code, stdout.includes('"T50000"')]).toEqual([0, true]);
  });

  test.each([
    ['50,000 tasks', lines(50_001, (n) => `- [ ] T${n} Do it`)],
    ['50,000 tasks', '- [ ] a\n'.repeat(499_000)],
    ['1,000,000 dependencies', lines(50_000, (n) => `- [ ] T${n} Do it (depends on T1-T${n})`)],
    ['500,000 lines', `- [ ] a${'\n'.repeat(30_000_000)}`],
  ])('past %s is refused', async (limit, text) => {
    expect(await next(text)).toMatchObject({ code: 2, stderr: expect.stringContaining(limit) });
  });
});
