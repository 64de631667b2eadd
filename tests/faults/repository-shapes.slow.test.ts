import { describe, expect, test } from 'vitest';
import { insist } from '../support/following.ts';
import { Repo } from '../support/repo.ts';
import { scene } from '../support/scene.ts';
import { scratchDir } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';
import { repo, TEST } from '../support/worlds.ts';
import { Relay, WAYS } from './relay.ts';

const WRITE = 'echo x > src/cart.js';
const LOCAL = ['-c', 'protocol.file.allow=always'];

/** The branch 002-search has no test or spec, and main has moved on since it was created. */
const origin = repo(`${scratchDir()}/origin`)
  .branch('002-search')
  .commit({ 'a.md': 'a' })
  .commit({ 'b.md': 'b' })
  .push();
origin.git('switch', '-q', 'main').commit({ 'c.md': 'c' }).commit({ 'd.md': 'd' }).push();
const url = `file://${origin.dir}.git`;

const withIdentity = (cloned) =>
  cloned.git('config', 'user.name', 'Test').git('config', 'user.email', 'test@example.com');
const clone = (dir, ...options) => withIdentity(new Repo(dir).git('clone', '-q', ...options, url, '.'));

function withSubmodule(dir) {
  const outer = repo(dir).git(...LOCAL, 'submodule', 'add', '-q', url, 'chart.js');
  withIdentity(new Repo(`${dir}/chart.js`)).git('switch', '-q', '--detach');
  return outer.commit().push();
}

const BARE = {
  'a bare clone': (dir) => clone(dir, '--bare'),
  'a mirror': (dir) => clone(dir, '--mirror'),
  'a folder whose .git points to a bare clone': (dir) =>
    clone(`${dir}/.bare`, '--bare') && new Repo(dir).put({ '.git': 'gitdir: ./.bare\n' }),
};

describe.each(WAYS)('%s', (way) => {
  const relay = new Relay(way);
  const gates = async ({ dir }, command) => {
    const { gates, notice } = await relay.bash(dir, command, { mayRunInProcess: true });
    expect(notice).toBeUndefined();
    return gates;
  };

  test.each(['--depth=1', '--depth=3', '--single-branch', '--depth=1 --no-single-branch'])(
    "after clone %s, the trunk's tests and spec are not the branch's own",
    async (options) => {
      const here = scene((dir) => clone(dir, ...options.split(' '), '--branch=002-search'), relay.home);
      expect(await gates(here, WRITE)).toEqual(['spec-gate', 'test-first']);
      for (const push of ['git push origin HEAD:main', 'git push origin :main']) {
        expect(await gates(here, push)).toContain('branch');
      }
      expect(await insist(here, WRITE)).toBe(1);
      expect(await insist(here, 'git add -A && git commit -qm Work && git push --dry-run')).toBe(0);
      expect([await gates(here, 'git push'), await gates(here, 'echo y > src/util.js')]).toEqual([[], []]);
    },
  );

  test('a small fix in a shallow clone still needs no spec', async () => {
    const cloned = clone(`${scratchDir()}/shop`, '--depth=1', '--branch=002-search').branch('fix/a');
    cloned.git('config', 'branch.fix/a.remote', 'origin').git('config', 'branch.fix/a.merge', 'refs/heads/fix/a');
    cloned.commit({ 'tests/new.test.js': TEST });
    expect(await gates(cloned, WRITE)).toEqual([]);
  });

  test('a submodule is a repository of its own, and its advice gets through', async () => {
    const here = scene(withSubmodule, relay.home);
    expect(await gates(here, 'echo x > chart.js/src/cart.js')).toContain('branch');
    expect(await insist(here, 'echo x > chart.js/src/cart.js')).toBe(1);
    await insist(here, 'git -C chart.js add -A && git -C chart.js commit -qm Work');
    await insist(here, 'git add chart.js && git commit -qm Bump');
    expect(here.repo.ask('show', '--name-only', '--format=', 'HEAD')).toBe('chart.js');
    expect(here.repo.ask('branch', '--show-current')).toBe('main');
    expect(await gates(here, 'git push origin HEAD:bump')).toEqual([]);
  });

  test('commands on submodules are judged where they act', async () => {
    const here = scene(withSubmodule);
    expect(await gates(here, 'git submodule foreach git reset --hard')).toEqual([]);
    here.repo.put({ 'chart.js/README.md': 'Edited\n' });
    const verdicts = {
      'git submodule update --init --recursive': undefined,
      'git submodule foreach git fetch': undefined,
      'git submodule update --force': 'danger',
      'git submodule deinit -f chart.js': 'danger',
      'git reset --hard --recurse-submodules': 'danger',
      'git -C chart.js checkout .': 'danger',
      'git submodule foreach --recursive git reset --hard': 'danger',
      "git submodule --quiet foreach 'git push origin HEAD:main'": 'branch',
      [`git submodule foreach 'git switch -c fix/a' && ${WRITE}`]: 'branch',
      'git rm chart.js': undefined,
    };
    for (const [command, gate] of Object.entries(verdicts)) expect((await gates(here, command))[0], command).toBe(gate);
    here.repo.git('submodule', 'deinit', '-q', '-f', 'chart.js');
    expect(await gates(here, 'git submodule foreach git clean -fd')).toEqual(['danger']);
    expect(await gates(here, 'touch chart.js/dist/a.md')).toEqual([]);
  });

  test.each(Object.keys(BARE))('%s is guarded, and so are its worktrees', async (kind) => {
    const here = scene(BARE[kind], relay.home);
    const gitDir = here.repo.ask('rev-parse', '--absolute-git-dir');
    const tree = new Repo(`${scratchDir()}/tree`);
    here.repo.git('worktree', 'add', '-q', tree.dir, 'main');
    expect(await gates(tree, WRITE)).toContain('branch');
    tree.branch('leak').commit({ 'a.md': secrets.github_token }).git('switch', '-q', 'main');
    const verdicts = {
      'git log; git fetch origin 002-search:002-search; git worktree add x; npm test': undefined,
      'echo x > hooks/run.sh; git push origin 002-search': undefined,
      'git push origin :main': 'branch',
      [`cd /; git --git-dir=${gitDir} push origin :main`]: 'branch',
      'git push origin leak': 'secret-scan',
      'git branch -D leak': 'danger',
      [`rm -r ${gitDir}/objects`]: 'danger',
    };
    for (const [command, gate] of Object.entries(verdicts)) expect((await gates(here, command))[0], command).toBe(gate);
    expect(await gates(tree, 'git push origin main')).toContain('branch');
    expect(await insist(here, WRITE, tree.dir)).toBe(1);
    expect(await here.person('status')).toMatchObject({ code: 0 });
    expect((await here.person('branch', 'a')).stderr).toContain('git worktree add');
  });
});
