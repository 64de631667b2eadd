import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkoutOf, Home } from '../../support/home.ts';
import { exec, scratchDir } from '../../support/scratch.ts';

const clone = () => checkoutOf('dist', 'workflows', 'plugin', 'example', 'src/commands/install/shell');
const filesIn = (dir: string) => readdirSync(dir, { recursive: true }).sort();

test("it passes from an install, in an agent's shell with no git identity, and leaves the home alone", async () => {
  const dir = clone();
  const home = await new Home({ '.gitconfig': '[commit]\ngpgsign = true\n' }).install({}, join(dir, 'dist/strut.js'));
  rmSync(dir, { recursive: true });
  const before = filesIn(home.dir);
  const env = { CLAUDECODE: '1', TMPDIR: scratchDir() };
  const { code, stdout, stderr } = await exec(join(home.strutDir, 'bin/strut'), ['selftest'], { home: home.dir, env });

  expect(code, stdout + stderr).toBe(0);
  expect(stderr).toMatch(
    /in your place.*\[workflow-gate\].*are red.*are green.*Sent back.* fix .*green.*in your place/s,
  );
  expect(stderr).toMatch(/proof holds.*a cheat.*exited with 0.*refuses ".*the total adds up every item"/s);
  const report = readFileSync(/Report +(.+)\n$/.exec(stdout)?.[1] ?? '', 'utf8');
  for (const part of [
    'Finished.',
    'CWE-20',
    'in place of a person',
    'READY, high risk',
    '| 0.0000 |',
    'AC-002',
    '## Proof',
  ])
    expect(report).toContain(part);
  expect(filesIn(home.dir)).toEqual(before);
});

const edit = (file: string, from: string, to: string) => (example: string) =>
  writeFileSync(join(example, file), readFileSync(join(example, file), 'utf8').replace(from, to));
const move = (from: string, to: string) => (example: string) => renameSync(join(example, from), join(example, to));
const TESTS = 'recording/06.tests.strut-test-writer';

test.each([
  ['its code', edit('project/src/cart.js', 'sum +', 'sum -'), 'do not pass before any change'],
  ['the new code', edit('recording/07.code.strut-implementer/src/cart.js', 'floor', 'ceil'), 'Step code'],
  ['the fix', edit('recording/10.fix.strut-implementer/src/cart.js', 'floor', 'ceil'), 'Step fix'],
  ['the order of work', move(`${TESTS}/too-early/src`, `${TESTS}/src`), 'A gate stopped'],
])('it fails when %s is broken', async (_name, breakIt, cause) => {
  const dir = clone();
  breakIt(join(dir, 'example'));
  const { code, stdout } = await new Home().strut(['selftest'], { TMPDIR: scratchDir() }, join(dir, 'dist/strut.js'));
  expect([code, stdout]).toEqual([1, expect.stringContaining(cause)]);
});
