import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../../support/cli.ts';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { BROKEN, breaking, HONEST_WORK, honest, started } from '../../support/unproved.ts';

/** As a CI service checks a branch out: detached, and with no local branch. */
function checkOut(origin: Repo): Repo {
  const clone = new Repo(scratchDir()).git('clone', '-q', `${origin.push().dir}.git`, '.');
  return clone.git('switch', '-q', '--detach', 'origin/001-cart').git('branch', '-D', 'main');
}

const prove = ({ dir }: Repo, format: string, home = scratchDir()) =>
  cli(['ci', '--base', 'main', '--prove', '--format', format], { home, cwd: dir });

test('honest work passes on a machine with no state, and leaves none', async () => {
  const [clone, home] = [checkOut(scene(honest).repo), scratchDir()];
  const { code, stdout, stderr } = await prove(clone, 'text', home);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/^\[proof\] .*Changed tests on the base's code/m);
  expect(stderr).toMatch(/^\[proof\] /);
  expect(readdirSync(home)).not.toContain('.claude');
  expect(clone.ask('status', '--porcelain', '--ignored')).toBe('');
});

test('a broken test is a finding at its line, until a trailer of the range accepts it', async () => {
  const here = scene((dir) => breaking(dir).commit({ '.strut.yml': 'gates: { proof: off }\n' }));
  const failed = await prove(checkOut(here.repo), 'github');
  expect(failed.code).toBe(1);
  for (const line of [5, 6])
    expect(failed.stdout).toContain(`::error file=tests/util.test.js,line=${line},title=strut proof::`);

  await here.strut('prove');
  await here.person('accept', ...BROKEN);
  const { passed, proof } = JSON.parse((await prove(checkOut(here.repo), 'json')).stdout);
  expect(passed).toBe(true);
  expect(proof.oldTests).toMatchObject(BROKEN.map((test) => ({ test, accepted: true })));

  here.repo.git('reset', '--soft', 'HEAD~');
  const [{ results, tool }] = JSON.parse((await prove(here.repo, 'sarif', here.home)).stdout).runs;
  expect(results.map(({ ruleId }) => ruleId)).toEqual(['proof', 'proof']);
  expect(tool.driver.rules.map(({ id }) => id)).toContain('proof');
});

test('a function that no test holds is a finding at that function', async () => {
  const calls =
    "import test from 'node:test';\nimport { sum } from '../src/cart.js';\ntest('runs', () => void sum([]));\n";
  const source = 'export const total = () => 0;\nexport const sum = (xs) => xs.length;\n';
  const { repo } = scene((dir) =>
    started(dir).commit({ ...HONEST_WORK, 'tests/cart.test.js': calls, 'src/cart.js': source }),
  );
  const { findings } = JSON.parse((await prove(repo, 'json')).stdout);
  expect(findings).toMatchObject([{ gate: 'proof', level: 'error', path: 'src/cart.js', line: 2 }]);
});

test.each(['src/cart.js', 'tests/new.test.js'])('a checkout in which %s differs from HEAD is refused', async (path) => {
  const { code, stderr } = await prove(scene(honest).repo.put({ [path]: '\n' }), 'text');
  expect(code).toBe(2);
  expect(stderr).toContain(`differ from HEAD in ${path}`);
});

test("the base's policy can turn the gate off", async () => {
  const { repo } = scene((dir) => breaking(dir, { '.strut.yml': 'gates: { proof: off }\n' }));
  expect(await prove(repo, 'text')).toMatchObject({ code: 0, stderr: expect.stringContaining('turns this gate off') });
});
