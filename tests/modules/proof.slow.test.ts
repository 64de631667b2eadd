import { expect, test } from 'vitest';
import { insist } from '../support/following.ts';
import { type Scene, scene } from '../support/scene.ts';
import { installedHome } from '../support/scratch.ts';
import { breaking, HONEST_WORK, honest, started } from '../support/unproved.ts';

const OPEN = 'gh pr create -t "T001 Sum"';
const ask = (here: Scene, command: string) => here.call('Bash', { command });

async function expectGates(here: Scene, commands: string[], gates: string[]) {
  for (const command of commands) expect((await ask(here, command)).gates, command).toEqual(gates);
}

test('a proof opens the way for that commit alone, from any branch and whatever is on disk', async () => {
  const here = scene(honest);
  expect((await here.strut('prove')).code).toBe(0);
  await expectGates(here, [OPEN, 'gh pr ready', 'gh pr merge', `echo Sums > body.md && ${OPEN} -F body.md`], []);
  const changingFirst = ['echo >> src/cart.js && git commit -am x', 'git rebase main', 'git revert HEAD'];
  for (const first of changingFirst) expect((await ask(here, `${first} && ${OPEN}`)).gates, first).toContain('proof');

  here.repo.put({ 'src/cart.js': 'export const total = () => 5;\n' });
  await expectGates(here, [OPEN], []);
  await expectGates(here, [`git commit -am x && ${OPEN}`], ['proof']);

  here.repo.git('switch', '-qc', '001-cart-T002').commit();
  await expectGates(here, [OPEN], ['proof']);
  await expectGates(here, [`${OPEN} --head me:001-cart`, 'gh pr ready 001-cart'], []);
  here.repo.git('switch', '-q', 'main');
  await expectGates(here, ['git merge 001-cart', `git switch 001-cart && ${OPEN}`], []);
});

test('a proof of uncommitted files counts once a commit takes them all', async () => {
  const here = scene((dir) => started(dir).put(HONEST_WORK));
  expect((await ask(here, OPEN)).text).toContain('`git add -A && git commit -q -m MESSAGE && strut prove`');
  expect((await here.strut('prove')).code).toBe(0);
  expect((await ask(here, OPEN)).text).toMatch(/not committed. Next: run `git add -A && git commit -q -m MESSAGE` /);
  expect((await ask(here, `git commit -am x && ${OPEN}`)).text).toContain(
    'leave out the changes to tests/cart.test.js',
  );
  await expectGates(here, [`git add -A && git commit -m x && git push && ${OPEN}`], []);

  here.repo.put({ 'src/cart.js': 'export const total = () => 5;\n' }).git('add', '-A').put(HONEST_WORK);
  expect((await ask(here, `git commit -m x && ${OPEN}`)).text).toContain('leave out the changes to src/cart.js');
  here.repo.commit();
  await expectGates(here, [OPEN], []);
});

test('a proof that failed is quoted, and a green test run is no proof', async () => {
  const here = scene(breaking);
  expect((await here.strut('verify', 'test')).code).toBe(0);
  await expectGates(here, ['gh pr merge'], ['proof']);
  expect((await here.strut('prove')).code).toBe(1);
  expect((await ask(here, OPEN)).text).toMatch(/\[proof\].*rounds up.*it is now skipped.*strut accept/);
});

test('following the refusal of a merge gets it through', async () => {
  const here = scene((dir) => honest(dir).git('switch', '-q', 'main'), await installedHome());
  expect(await insist(here, 'git merge 001-cart')).toBe(1);
  expect(here.repo.ask('branch', '--show-current')).toBe('main');
  expect(here.repo.ask('diff', '001-cart')).toBe('');
});
