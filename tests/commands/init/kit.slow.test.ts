import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import { exec, installedHome, put } from '../../support/scratch.ts';
import { GO_ENV } from '../../workflow/checks/toolchain.ts';
import { kit, NODE, project, read } from './kit-project.ts';

const PYTHON = {
  'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
  'shop/__init__.py': 'TOTAL = 3\n',
  'tests/test_shop.py': 'import shop\n\ndef test_total():\n    assert shop.TOTAL == 3\n',
};
const GO = {
  'api/go.mod': 'module shop\n\ngo 1.18\n',
  'api/sum.go': 'package shop\n\nconst Total = 3\n',
  'api/sum_test.go': 'package shop\n',
};

test.for([
  ['Node', NODE, 'npm --version', 'npm run test', '`src/` | source'],
  ['Python', PYTHON, 'python3 -m pytest --version', 'python3 -m pytest', '`tests/` | test'],
  ['Go', GO, 'go version', '(cd ./api && go test ./...)', '`api/` | source and test'],
])('%s gets commands that run, and a second run changes nothing', { timeout: 240_000 }, async (row, { skip }) => {
  const [, files, probe, command, layout] = row;
  const here = project(files);
  const shell = (line) => exec('bash', ['-ec', line], { home: here.home, cwd: here.dir, env: GO_ENV });
  skip((await shell(probe)).code !== 0, `\`${probe}\` fails here`);

  expect((await kit(here)).code).toBe(0);
  here.repo.commit();
  const agents = read(here, 'AGENTS.md');
  expect(agents).toContain(command);
  expect(agents).toContain(layout);
  expect(await shell(/```sh\n([^`]+)```/.exec(agents)[1])).toMatchObject({ code: 0 });

  expect((await kit(here)).stdout).toMatch(/\)\nNothing changed\.\n$/);
  expect(here.repo.ask('status', '--short')).toBe('');
});

test('an installed strut has the kit', async () => {
  const [here, home] = [project(), await installedHome()];
  expect((await exec(join(home, '.local/bin/strut'), ['init', '--kit'], { home, cwd: here.dir })).code).toBe(0);
  expect(read(here, 'AGENTS.md')).toContain('[ADAPT] No test command');
  expect(read(here, 'specs/constitution.md')).toContain('Fix the pattern');
});

test('the real client scopes a rule by `paths`, not `globs`, and follows the permissions', async () => {
  const here = project({ ...NODE, 'src/db/orders.js': '1;\n' });
  await kit(here);
  here.repo.put({ '.claude/rules/other.md': '---\nglobs: ["nowhere/**"]\n---\nScoped by globs\n' });
  const trusted = { projects: { [here.dir]: { hasTrustDialogAccepted: true } } };
  put(here.home, { '.claude.json': JSON.stringify(trusted) });
  const reading = (path) => ({ tool: 'Read', input: { file_path: join(here.dir, path) } });
  const { requests, results } = await runClient({
    home: here.home,
    cwd: here.dir,
    args: ['--permission-mode', 'acceptEdits'],
    script: [
      reading('package.json'),
      reading('src/db/orders.js'),
      bashStep('npm run build'),
      bashStep('npm run other'),
      writeStep(join(here.dir, 'package.json'), '{}'),
    ],
  });
  const sent = requests.filter(({ tools }) => tools?.length).map((request) => JSON.stringify(request));
  for (const text of ['Scoped by globs', 'Behavioural traps', 'npm run build']) expect(sent[0]).toContain(text);
  expect(sent.slice(0, 3).map((it) => it.includes('only by a new migration'))).toEqual([false, false, true]);
  expect(results[2].isError).toBe(false);
  expect(results[3].text).toMatch(/approval|permission/);
  expect(read(here, 'package.json')).toBe(NODE['package.json']);
});
