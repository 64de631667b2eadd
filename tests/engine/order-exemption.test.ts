import { expect, test } from 'vitest';
import { createFileClassifier } from '../../src/project/repo/file-class.ts';
import { holdsDotfiles, marksProject } from '../../src/project/repo/project-markers.ts';
import { Repo } from '../support/repo.ts';
import { Scene, scene } from '../support/scene.ts';
import { scratchDir } from '../support/scratch.ts';

const classOf = createFileClassifier([]);
const isProject = (names: string) => marksProject(names.split(' '), classOf, holdsDotfiles(names.split(' ')));
const isGated = async (here: Scene) => (await here.askWrite('src/new.js')).decision === 'deny';

test.each([
  'services/api/go.mod',
  'src/Shop/Shop.csproj',
  'Shop.xcodeproj/project.pbxproj',
  'Makefile src/main.c',
  'api/requirements.txt api/app.py',
  'lib/a.sh test/a.bats',
  'test_cart.py',
  '.kiro/specs/cart/requirements.md',
  '.strut.yml',
  '.zshrc package.json',
  'docker/.bashrc web/package.json',
])('%s is a project', (names) => expect(isProject(names)).toBe(true));

test.each([
  'Makefile Brewfile test.sh flake.nix bin/up.sh',
  '.config/coc/extensions/package.json',
  'dot_config/opencode/package.json',
  'zsh/zshrc.symlink zsh/plugins/z/tests/z.zsh raycast/timer/package.json',
  'nvim/.config/nvim/init.lua nvim/.config/nvim/lua/plugins/test.lua tools/Cargo.toml',
  'mkdocs.yml requirements.txt tests/chemistry.md',
  'Gemfile _posts/a.md',
])('%s is no project', (names) => expect(isProject(names)).toBe(false));

test.each<[string, (repo: Repo) => unknown]>([
  ['deleted', (repo) => repo.put({ api: null })],
  ['deleted in a commit', (repo) => repo.commit({ api: null })],
  ['renamed in a commit', (repo) => repo.git('mv', 'api/go.mod', 'api/old').commit()],
  ['absent from an orphan branch', (repo) => repo.git('switch', '-q', '--orphan', 'clean')],
])('the gates stay on when the only manifest is %s', async (_, change) => {
  const here = scene((dir) => new Repo(dir).init().commit({ 'api/go.mod': 'module shop\n', 'README.md': '' }));
  change(here.repo);
  expect(await isGated(here)).toBe(true);
});

test('the gates come on with a manifest that is not committed yet', async () => {
  const here = scene('dotfiles');
  expect(await isGated(here)).toBe(false);
  here.repo.put({ 'web/package.json': '{}' });
  expect(await isGated(here)).toBe(true);
});

test('in a repository of the home folder, untracked files do not count', async () => {
  const home = scratchDir();
  const repo = new Repo(home).init().commit({ '.profile': '' }).put({ 'package.json': '{}', 'shop/go.mod': '' });
  expect(await isGated(new Scene(repo, home))).toBe(false);
});

test('a new project is committed and pushed on main, and is gated from then on', async () => {
  const here = scene((dir) => new Repo(dir).init());
  for (const path of ['package.json', 'src/main.js']) expect((await here.write(path, '{}\n')).text).toBe('');
  const remote = scratchDir();
  here.repo.git('init', '-q', '--bare', remote);
  for (const line of ['add -A', 'commit -m Start', `remote add origin ${remote}`, 'push -u origin main']) {
    expect((await here.call('Bash', { command: `git ${line}` })).text).toBe('');
    here.repo.git(...line.split(' '));
  }
  expect(await isGated(here)).toBe(true);
});
