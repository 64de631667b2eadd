import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../../src/shared/files.ts';
import { branchDiff } from '../../../src/workflow/contracts/branch-diff.ts';
import { Repo } from '../../support/repo.ts';
import { asPerson, workflow } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { LAST, owing, read, running, start } from './handing.ts';

const diffOf = (s: Scene) => asPerson(s, (project) => branchDiff(project.requireCheckout()));

test("a new run hides the last one's files, and keeps those that are lasting or tracked", async () => {
  const s = scene('ready');
  s.repo.commit({ '.pipeline/config.yml': 'a: 1\n' });
  s.repo.put({ '.pipeline/intent.json': 'old', '.pipeline/memory.md': 'a', '.pipeline/runs/1/report.md': 'b' });
  await start(s, [{ ...owing('review'), inputs: ['.pipeline/diff.patch'] }]);
  expect(readdirSync(join(s.dir, '.pipeline')).sort().join(' ')).toBe(
    '.prettierrc biome.json config.yml diff.patch memory.md request.md runs schemas',
  );
  expect(read(s, '.pipeline/request.md')).toBe('Add a discount\n');
  expect(read(s, '.pipeline/schemas/review.schema.json')).toBe(
    readFileSync('schemas/contracts/review.schema.json', 'utf8'),
  );
  expect(s.repo.ask('status', '--porcelain')).toBe('?? workflows/');
  expect([...walkFiles(s.home)].filter((path) => path.endsWith('intent.json'))).toHaveLength(1);
});

test('a workflow that hands nothing over leaves no trace', async () => {
  const s = await running([LAST]);
  expect(existsSync(join(s.dir, '.pipeline'))).toBe(false);
  expect(read(s, '.git/info/exclude')).not.toContain('.pipeline');
});

test('a link in place of the folder is not followed', async () => {
  const [s, elsewhere] = [scene('ready'), new Repo(scratchDir()).put({ 'mine.txt': 'a' })];
  s.repo
    .link('.pipeline', elsewhere.dir)
    .put({ 'workflows/flow.yml': JSON.stringify({ name: 'flow', steps: [owing('scan')] }) });
  expect((await workflow(s, 'start', 'flow')).stderr).toContain('a file or a link');
  expect(readdirSync(elsewhere.dir)).toEqual(['mine.txt']);
});

test('the diff is whole, and the same whether committed or not and whatever the settings', async () => {
  const s = scene((dir) =>
    new Repo(dir).init().commit({ 'old.js': 'one\ntwo\n', 'gone.js': 'gone\n', 'a.js': 'a\n\nb\n' }),
  );
  s.repo.branch('work').commit({ 'first.js': 'first\n', '.gitattributes': '*.js -diff\n', '.gitignore': 'dist\n' });
  s.repo.put({
    'old.js': null,
    'moved.js': 'one\ntwo\n',
    'gone.js': null,
    'café.js': 'new\n',
    'a.js': 'a\n\nc\n',
    'dist/x': 'x',
  });
  const untouched = () => [readFileSync(join(s.dir, '.git/index')), s.repo.ask('count-objects')];
  const before = untouched();
  const diff = await diffOf(s);
  expect(untouched()).toEqual(before);
  for (const part of ['+first', 'rename to moved.js', '-gone', '+++ b/café.js', ' \n-b\n+c'])
    expect(diff).toContain(part);
  expect(diff).not.toContain('dist/x');
  for (const setting of ['diff.noprefix=true', 'diff.suppressBlankEmpty=true', 'diff.context=0', 'color.ui=always'])
    s.repo.git('config', ...setting.split('='));
  s.repo.commit().git('worktree', 'add', '-qf', '../linked', 'work');
  expect(await diffOf(s)).toBe(diff);
  expect(await diffOf(scene(() => new Repo(join(s.dir, '../linked'))))).toBe(diff);
});

test('the diff masks secrets and leaves code alone, in a repository with no commit too', async () => {
  const code = 'const token = readToken(request);';
  const s = scene((dir) =>
    new Repo(dir).init().put({ 'a.js': `${code}\nuse('${secrets.github_token}');\n`, 'key.txt': secrets.private_key }),
  );
  const diff = await diffOf(s);
  expect(diff).toContain(`+${code}\n+use('[masked]');`);
  expect(diff).not.toContain(secrets.private_key.split('\n')[1]);
});
