import { expect, test } from 'vitest';
import { cli } from '../../support/cli.ts';
import { scene } from '../../support/scene.ts';

const here = scene('ready');

async function offered(line: string, { home, dir } = here): Promise<string[]> {
  const [program, ...words] = line.split(' ');
  const { stdout } = await cli(['__complete', '--', ...words], { home, cwd: dir }, program);
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

test.each([
  ['strut expl', ['explain']],
  ['strut _', []],
  ['strut --v', ['--version']],
  ['strut help tasks cl', ['claim']],
  ['strut fleet k', []],
  ['strut verify lint te', ['test']],
  ['strut waive --for 1h remote', ['remote-tracking']],
  ['strut waive --for = 1h remote', ['remote-tracking']],
  ['strut waive branch --for ', []],
  ['strut tasks claim --session x ', ['T001', 'T002']],
  ['strut workflow start fea', ['feature']],
  ['strut-workflow new x --from=fea', ['--from=feature']],
  ['strut stats --decision wa', ['warn', 'waived']],
  ['strut restore a ', [':files']],
  ['strut explain --write ', [':files']],
  ['strut approve --help --n', ['--note']],
])('%j offers %j', async (line, words) => expect(await offered(line)).toEqual(words));

test("offers the running workflow's steps, and nothing where the policy is broken", async () => {
  const running = scene('ready');
  running.repo.put({ 'workflows/mine.yml': 'name: mine\nsteps: [{ id: plan }, { id: tasks }, { id: tests }]\n' });
  await running.strut('workflow', 'start', 'mine');
  expect(await offered('strut reject --to t', running)).toEqual(['tasks', 'tests']);
  running.repo.put({ '.strut.yml': 'gates: [' });
  expect(await offered('strut reject --re', running)).toEqual(['--reason']);
});

test("offers the project's modules to `module test`", async () => {
  const own = scene('ready');
  await own.person('module', 'new', 'marks');
  expect(await offered('strut module test ', own)).toEqual(['marks']);
});
