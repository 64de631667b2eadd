import { existsSync, mkdirSync, readdirSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ancestors } from '../../../../src/shared/files.ts';
import { Repo } from '../../../support/repo.ts';
import { put, scratchDir } from '../../../support/scratch.ts';
import { HALF_EDITED, installed, Original } from '../copying.ts';

describe('the files', () => {
  test('are those of the commit, and from the disk only where asked', async () => {
    const o = new Original({ a: 'a', b: 'b', 'gone/c': 'c', swap: 'file' });
    o.repo.link('was-link', put(join(o.parent, 'outside'), { kept: 'kept' })).commit();
    o.repo.put({ a: 'mine', b: 'B', gone: null, swap: null, 'was-link': null, 'customers.csv': 'private' });
    const added = { 'swap/d': 'd', 'was-link/kept': 'K', 'né w/$e': 'e' };
    const many = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`many/${'x'.repeat(100)}${at}`, '']));
    o.repo.put({ ...added, ...many });
    const fromDisk = ['b', 'gone/c', 'swap', 'was-link', ...Object.keys({ ...added, ...many })];
    const line = 'ls; cat a b swap/d was-link/kept n*/*; echo; git ls-files | grep -c ""';
    expect(await o.runInCopy(line, fromDisk)).toBe('a\nb\nmany\nné w\nswap\nwas-link\naBdKe\n2005');
  });

  test('are in a repository of their own, with the history and tags, that cannot push', async () => {
    const o = new Original({ a: 'a' });
    o.repo.git('tag', 'v1.2').commit({ a: 'b' }).git('remote', 'add', 'origin', o.repo.dir);
    o.env.GIT_DIR = join(o.repo.dir, '.git');
    await o.inCopy(async ({ run }) => {
      expect(await run('git describe --tags; git status -sb')).toMatch(/^v1\.2-1-g\w+\n## main$/);
      await run('echo c > a; git commit -qam c; git tag v2; git config a.b c; git gc -q --prune=now');
      expect(await run('git push -q origin HEAD:other 2>/dev/null || echo refused')).toBe('refused');
    });
  });

  test('can be copied before the first commit', async () => {
    const o = new Original({ a: 'a' });
    o.repo.git('update-ref', '-d', 'HEAD');
    expect(await o.runInCopy('git ls-files; cat a', ['a'])).toBe('a\na');
  });

  test('include submodules, with their dependencies', async () => {
    const inner = new Repo(scratchDir()).init().commit({ file: 'committed ' });
    const o = new Original({ a: 'a' });
    o.repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', inner.dir, 'sub').commit();
    o.repo.put({ 'sub/file': 'edited ', 'sub/node_modules/dep': 'installed' });
    const line = 'cat sub/file sub/node_modules/dep';
    expect(await o.runInCopy(line)).toBe('committed installed');
    for (const path of ['sub', 'sub/file']) expect(await o.runInCopy(line, [path])).toBe('edited installed');
  });

  test('include ignored settings and generated sources, but no caches, sessions or bulk', async () => {
    const o = new Original({ '.gitignore': '.env\n_version.py\n__pycache__\ndata\n.claude\n.turbo\n', 'src/a.py': '' });
    const skipped = { 'src/__pycache__/a.pyc': '', '.turbo/a': '', '.claude/worktrees/a/b': '', 'data/big': '' };
    o.repo.put({ ...skipped, 'src/_version.py': '1.0' }).link('.env', '../settings');
    put(o.parent, { settings: `DB=sqlite:///${o.repo.dir}/db` });
    truncateSync(join(o.repo.dir, 'data/big'), 201 << 20);
    await o.inCopy(async ({ run, root }) => {
      expect(await run('git status -s --ignored; cat .env; echo >> .env')).toBe(
        `!! .env\n!! src/_version.py\nDB=sqlite:///${root}/db`,
      );
    });
    expect(o.progress).toBe('Too large for the copy, and left out: data.\n');
  });
});

describe('dependencies', () => {
  test('lead to the copy through relative, absolute and committed links, and through variables', async () => {
    const o = installed();
    o.repo.link('committed', join(o.repo.dir, 'packages/lib')).commit();
    o.repo.link('node_modules/absolute', join(o.repo.dir, 'packages/lib')).put(HALF_EDITED);
    o.env.LIB = `${o.repo.dir}/packages/lib`;
    const line = `node -p "['lib', 'absolute', './committed', process.env.LIB].map(require).join()"`;
    expect(await o.runInCopy(line)).toBe('committed,committed,committed,committed');
  });

  test('lead to the copy through a link taken from the disk, and no link behind it is touched', async () => {
    const o = new Original({ a: 'committed', 'swapped/b': '' });
    const target = join(o.repo.dir, 'a');
    o.repo.link('swapped/link', target).commit();
    put(o.parent, { 'outside/b': '' });
    o.repo.put({ a: 'edited', swapped: null }).link('swapped', join(o.parent, 'outside'));
    o.repo.link('../outside/link', target).link('new', target);
    expect(await o.runInCopy('cat new', ['new', 'swapped'])).toBe('committed');
  });

  test('can be written in place, also where they are links to folders elsewhere', async () => {
    const o = new Original({ 'package.json': '{}' });
    put(o.parent, { 'modules/dep/index.js': 'a', 'linked/index.js': 'b' });
    o.repo.link('node_modules', '../modules').link('../modules/linked', '../linked');
    const line = 'for file in node_modules/*/index.js; do printf x >> $file; cat $file; done; git status -s';
    expect(await o.runInCopy(line)).toBe('axbx');
  });

  test("hold no tool's cache, and nothing that an earlier copy did to them", async () => {
    const o = installed();
    o.repo.put({ 'node_modules/.vite/old': '', 'node_modules/dep/b': 'b', 'node_modules/dep/c': 'c' });
    o.repo.put({ 'node_modules/dep/d': 'd', 'node_modules/dep/untouched': '' });
    const identity = 'ls -i node_modules/dep/untouched';
    const tamper = 'cd node_modules/dep; cp -p b time; printf B > b; touch -r time b; rm c; mkdir c ../extra';
    const first = await o.runInCopy(`${identity}; ${tamper}`);
    o.repo.put({ 'node_modules/dep/d': 'D', 'node_modules/dep/index.js': null });
    expect(await o.runInCopy(`${identity}; ls -A node_modules; cat node_modules/dep/*`)).toBe(
      `${first}\ndep\nlib\nbcD`,
    );
  });

  test('are not found above the copy, even where TMPDIR is in the project', async () => {
    const o = installed();
    o.env.TMPDIR = join(o.repo.dir, 'node_modules');
    const line = `rm -r node_modules; node -e "require.resolve('dep')" 2>/dev/null || echo missing`;
    expect(await o.runInCopy(line)).toBe('missing');
  });
});

describe('build output', () => {
  const build = 'mkdir -p dist && cp index.js dist/';
  const BUILT = {
    'packages/lib/package.json': JSON.stringify({ name: 'lib', main: 'dist/index.js', scripts: { build } }),
  };

  test('is copied if it was built from the same code', async () => {
    const o = installed(BUILT);
    o.repo.put({ 'packages/lib/dist/index.js': "module.exports = 'as built';", 'packages/lib/a.test.js': '' });
    expect([await o.runInCopy('node show.js'), o.progress]).toEqual(['as built', '']);
  });

  test('is built again if it holds changes that the copy lacks', async () => {
    const o = installed(BUILT);
    o.repo.put(HALF_EDITED);
    await o.run(`cd packages/lib; ${build}`);
    expect(await o.runInCopy('node show.js')).toBe('committed');
    expect(o.progress).toContain('Building in the copy, because packages/lib/dist was built from other code.');
  });

  test('is built again if it is older than the source', async () => {
    const o = installed(BUILT);
    o.repo.put({ 'packages/lib/dist/index.js': "module.exports = 'of another branch';" });
    utimesSync(join(o.repo.dir, 'packages/lib/dist/index.js'), 1, 1);
    expect(await o.runInCopy('node show.js')).toBe('committed');
  });

  test('is left out if it is stale and nothing loads it', async () => {
    const o = new Original({ '.gitignore': 'dist', 'package.json': '{"scripts":{"build":"mkdir dist"}}', 'a.js': '' });
    o.repo.put({ 'a.js': 'edited', 'dist/a.js': 'edited' });
    expect(await o.runInCopy('ls')).toBe('a.js\npackage.json');
  });

  test('that is native lasts until its own sources differ', async () => {
    const o = new Original({ '.gitignore': '*.so', 'a.c': '', 'b.py': '' });
    o.repo.put({ 'a.so': '', 'b.py': 'edited' });
    expect(await o.runInCopy('ls')).toBe('a.c\na.so\nb.py');
    o.repo.put({ 'a.c': 'edited', 'a.so': 'edited' });
    expect(await o.runInCopy('ls')).toBe('a.c\nb.py');
  });
});

describe('the folder', () => {
  test('is private, is not shared with a copy made meanwhile, and is removed after a failure too', async () => {
    const o = installed();
    let root = '';
    const failing = o.inCopy(async (outer) => {
      root = outer.root;
      expect(await o.inCopy(async (inner) => inner.root)).not.toBe(root);
      const top = [...ancestors(root)].find((dir) => dirname(dir) === o.env.TMPDIR) ?? '';
      expect(statSync(top).mode & 0o777).toBe(0o700);
      throw new Error('failed');
    });
    await expect(failing).rejects.toThrow(/^failed$/);
    expect(existsSync(root)).toBe(false);
  });

  test('left by a crash, and dependencies unused for a day, are removed by a later copy', async () => {
    const [o, other] = [installed(), new Original({ a: '' })];
    other.env.TMPDIR = o.env.TMPDIR;
    const slot = await o.inCopy(async ({ root }) => join(root, '../../..'));
    put(join(dirname(slot), 'crashed-1'), { 'work/tree/.env': '', project: o.repo.dir });
    mkdirSync(join(dirname(slot), 'crashed-1.lock'));
    utimesSync(join(dirname(slot), 'crashed-1.lock'), 1, 1);
    await other.runInCopy('true');
    expect(readdirSync(dirname(slot)).map((name) => join(dirname(slot), name))).toEqual([slot]);
    utimesSync(join(slot, 'project'), 1, 1);
    await other.runInCopy('true');
    expect(readdirSync(dirname(slot))).toEqual([]);
  });
});
