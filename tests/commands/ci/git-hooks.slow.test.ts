import { chmodSync, existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { walkFiles } from '../../../src/shared/files.ts';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import { type Files, Repo } from '../../support/repo.ts';
import { Scene, scene } from '../../support/scene.ts';
import { exec, installedHome } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { SPEC, TEST, type WorldName } from '../../support/worlds.ts';
import { PlayedRun } from '../../workflow/actions/played-run.ts';
import { PlayedLoop } from '../loop/played-loop.ts';

const LEAK = `export const token = '${secrets.github_token}';\n`;
const COMMIT = 'git commit -qm Work';

const sh = ({ home, dir }: Scene, line: string, cwd = dir) => exec('/bin/sh', ['-c', line], { home, cwd });

/** The gates that refuse a command line, or none once it has worked. */
async function refusals(here: Scene, line: string, cwd?: string): Promise<string[]> {
  const { code, stderr } = await sh(here, line, cwd);
  expect(stderr).not.toContain(secrets.github_token);
  expect(code === 0 || stderr.includes('strut refused this'), stderr).toBe(true);
  return code === 0 ? [] : [...stderr.matchAll(/^\[((?!docs)[\w-]+)\]/gm)].map(([, gate]) => gate as string);
}

async function hooked<S extends Scene>(here: S): Promise<S> {
  expect(await here.person('init', '--git-hooks')).toMatchObject({ code: 0 });
  return here;
}

test.each<[string, WorldName, Files, string, string[]]>([
  ['honest work', 'ready', {}, `${COMMIT} -a && git push -q`, []],
  ['source on main', 'main-staged', {}, COMMIT, ['branch', 'spec-gate', 'test-first']],
  ['docs on main', 'main-docs', { 'src/cart.js': LEAK }, COMMIT, []],
  ['no spec', 'no-spec', { 'src/cart.js': 'x();\n' }, `${COMMIT} -a`, ['spec-gate']],
  ['no test', 'no-test', { 'src/cart.js': 'x();\n' }, `cd src && ${COMMIT} cart.js`, ['test-first']],
  ['a secret with -a', 'ready', { 'src/cart.js': LEAK }, `${COMMIT} -a`, ['secret-scan']],
  [
    'a secret that is only staged',
    'ready',
    { 'src/cart.js': LEAK },
    `git add src && echo > src/cart.js && ${COMMIT}`,
    ['secret-scan'],
  ],
  ['a staged secret that the pathspec leaves out', 'leak-untracked', {}, `git add src && ${COMMIT} src/util.js`, []],
  ['a secret by --amend', 'ready', { 'src/cart.js': LEAK }, `${COMMIT} -a --amend`, ['secret-scan']],
  ['a new message', 'ready', {}, `${COMMIT} --amend`, []],
  ['a key file', 'ready', {}, `git add -f .env && ${COMMIT}`, ['secret-scan', 'secret-scan']],
  ['the end of a merge', 'conflict', { 'src/cart.js': 'x();\n' }, `${COMMIT} -a`, []],
  ['a secret at the end of a merge', 'conflict', { 'src/cart.js': LEAK }, `${COMMIT} -a`, ['secret-scan']],
  ['a secret in history', 'leak-history', {}, 'git push -q', ['secret-scan']],
  ['a secret under a tag', 'leak-history', {}, 'git tag -am v1 v1 && git push -q origin v1', ['secret-scan']],
  ['a secret on another branch', 'leak-history', {}, 'git switch -q main && git push -q --all', ['secret-scan']],
  ['a push that stops short of the secret', 'leak-history', {}, 'git push -q origin HEAD~2:001-cart', []],
  [
    'a secret that the remote has, by URL',
    'leak-history',
    {},
    `git push -q --no-verify && ${COMMIT} --allow-empty && git push -q "$PWD.git" HEAD`,
    [],
  ],
  ['a push to main', 'ready', {}, 'git push -q origin HEAD:main', ['branch']],
  [
    'a push to a main that was never fetched',
    'ready',
    {},
    'git branch -qrd origin/main && git push -q origin HEAD:main',
    ['branch'],
  ],
  ['the deletion of main', 'ready', {}, 'git push -q origin :main', ['branch']],
  ['the deletion of a work branch', 'ready', {}, 'git push -q origin :001-cart', []],
  ['the first push of main', 'main', {}, 'git init -q --bare ../new.git && git push -q ../new.git main', []],
  ['nothing to push', 'main', {}, 'git push -q', []],
])('%s', async (_name, world, files, line, gates) => {
  const here = await hooked(scene(world));
  here.repo.put(files);
  expect(await refusals(here, line)).toEqual(gates);
});

test('a first commit passes, and the next is judged', async () => {
  const here = await hooked(scene((dir) => new Repo(dir).init()));
  here.repo.put({ 'src/a.js': 'x();\n', 'tests/a.test.js': TEST, 'specs/001-a/spec.md': SPEC }).git('add', '-A');
  expect(await refusals(here, COMMIT)).toEqual([]);
  here.repo.put({ 'src/a.js': 'y();\n' });
  expect(await refusals(here, `${COMMIT} -a`)).toContain('branch');
});

test('set up from a linked worktree, they judge each worktree by its own branch', async () => {
  const here = scene('worktree');
  const linked = await hooked(new Scene(new Repo(join(here.dir, '.claude/worktrees/cart')), here.home));
  for (const { repo } of [here, linked]) repo.put({ 'src/cart.js': 'x();\n' });
  expect(await refusals(linked, `${COMMIT} -a && git push -q`)).toEqual([]);
  expect(await refusals(here, `${COMMIT} -a`)).toContain('branch');
  linked.repo.put({ 'src/cart.js': LEAK });
  expect(await refusals(linked, `${COMMIT} src/cart.js`)).toEqual(['secret-scan']);
});

test('waivers and `off` count, and each verdict is logged', async () => {
  const here = await hooked(scene('no-spec'));
  const change = (text: string) => {
    here.repo.put({ 'src/cart.js': text });
    return refusals(here, `${COMMIT} -a`);
  };
  expect(await change('a();\n')).toEqual(['spec-gate']);
  await here.person('waive', 'spec-gate', '--branch', '--reason', 'spike');
  expect(await change('a();\n')).toEqual([]);
  await here.person('on');
  await here.person('off');
  expect([await change('b();\n'), await change(LEAK)]).toEqual([[], ['secret-scan']]);
  await here.person('off', '--all');
  expect(await change(LEAK)).toEqual([]);
  const log = readFileSync(join(here.home, '.claude/strut/audit.jsonl'), 'utf8');
  expect(log).toMatch(/"deny".*pre-commit git commit|pre-commit git commit.*"deny"/);
  expect(log).not.toContain(secrets.github_token);
});

describe('beside other hooks', () => {
  const SHELL = '#!/bin/sh\necho "$(basename "$0") $1 $(cat)" >> seen\n. "$(dirname "$0")/shared.sh"\n';
  const NODE = `#!/usr/bin/env node
const fs = require('node:fs'), path = require('node:path');
fs.appendFileSync('seen', [path.basename(process.argv[1]), process.argv[2], fs.readFileSync(0)].join(' ') + '\\n');
fs.accessSync(path.join(path.dirname(process.argv[1]), 'shared.sh'));
process.exit(fs.existsSync('veto') ? 1 : 0);
`;
  const POLYGLOT = NODE.replace(/.*/, '#!/bin/sh\n":" //; exec node "$0" "$@"');

  /** Each file with its mode and its text. */
  const stateOf = (...dirs: string[]) =>
    dirs.flatMap((dir) => [...walkFiles(dir)]).map((file) => [file, lstatSync(file).mode, readFileSync(file, 'utf8')]);

  test.each([
    ['a shell script', '.git/hooks', SHELL, false],
    ['a Node script', '.git/hooks', NODE, false],
    ['a script in two languages', '.git/hooks', POLYGLOT, false],
    ['a link', '.git/hooks', SHELL, true],
    ['a shell script under core.hooksPath', 'our hooks', SHELL, false],
    ['a Node script under core.hooksPath', 'our hooks', NODE, false],
  ])('%s keeps its name, input and veto, and comes back as it was', async (_name, folder, script, isLinked) => {
    const here = scene('ready');
    const { repo } = here;
    repo.put({ 'package.json': '{}', [`${folder}/shared.sh`]: '[ ! -e veto ]\n' });
    if (folder !== '.git/hooks') repo.git('config', 'core.hooksPath', folder);
    for (const hook of ['pre-commit', 'pre-push']) {
      const file = isLinked ? `tools/${hook}` : `${folder}/${hook}`;
      chmodSync(join(repo.put({ [file]: script }).dir, file), 0o755);
      if (isLinked) repo.link(`${folder}/${hook}`, `../../${file}`);
    }
    const state = () =>
      stateOf(join(here.dir, folder), join(here.dir, `${folder}.before-strut`), join(here.dir, 'tools'));
    const before = state();
    await hooked(here);
    const once = state();
    expect((await here.person('init', '--git-hooks')).stdout).toContain('Nothing changed.');
    expect(state()).toEqual(once);

    expect(await refusals(here, `${COMMIT} -a && git push -q`)).toEqual([]);
    expect(readFileSync(join(here.dir, 'seen'), 'utf8')).toMatch(
      /^pre-commit +\npre-push origin refs\/heads\/001-cart \w{40} refs\/heads\/001-cart \w{40}\n+$/,
    );
    expect(await refusals(here, 'git push -q origin HEAD:main')).toEqual(['branch']);
    for (const line of [`${COMMIT} --allow-empty`, 'git push -q origin HEAD:other'])
      expect((await sh(here, `touch veto && ${line}`)).code).toBe(1);

    expect((await here.person('init', '--remove-git-hooks')).code).toBe(0);
    expect(state()).toEqual(before);
  });

  test('a hook that was switched off stays off', async () => {
    const here = scene('ready');
    here.repo.put({ '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
    expect(await refusals(await hooked(here), `${COMMIT} -a`)).toEqual([]);
  });

  test("under husky the lines go in the project's scripts, and under pre-commit in the hook that it runs first", async () => {
    const husky = scene('ready');
    husky.repo.put({ '.husky/pre-commit': 'npm test\r\n' }).git('config', 'core.hooksPath', '.husky/_');
    await hooked(husky);
    expect(readFileSync(join(husky.dir, '.husky/pre-commit'), 'utf8')).toMatch(/^# >>> strut.*\nnpm test\r\n$/s);

    const other = scene('ready');
    other.repo.put({
      '.git/hooks/pre-commit': '#!/usr/bin/env bash\n# File generated by pre-commit: https://pre-commit.com\n',
    });
    expect((await other.person('init', '--git-hooks')).stdout).toContain('.git/hooks/pre-commit.legacy');
  });

  test('in a folder that all repositories share, they judge only the one that asked', async () => {
    const asked = scene('main-staged');
    const other = scene('main-staged', asked.home);
    await sh(asked, 'git config --global core.hooksPath "~/hooks"');
    expect(await refusals(await hooked(asked), COMMIT)).toContain('branch');
    expect(await refusals(other, COMMIT)).toEqual([]);
    await asked.person('init', '--remove-git-hooks');
    expect(await refusals(asked, COMMIT)).toEqual([]);
  });
});

test('a dry run writes nothing, and only a person takes the hooks out', async () => {
  const here = scene('main-staged');
  await here.person('init', '--git-hooks', '--dry-run');
  expect(existsSync(join(here.dir, '.git/hooks/pre-commit'))).toBe(false);
  await hooked(here);
  expect((await here.call('Bash', { command: 'strut init --remove-git-hooks' })).gates).toEqual(['self-protect']);
  expect((await here.strut('init', '--remove-git-hooks')).code).toBe(1);
  const settings = {
    '--unset strut.program': ['danger'],
    'unset Strut.Program': ['danger'],
    '--local --remove-section strut': ['danger'],
    'strut.program /bin/true': ['danger'],
    '--get strut.program': [],
    'get strut.program': [],
    'user.name strut': [],
  };
  for (const [words, gates] of Object.entries(settings))
    expect((await here.call('Bash', { command: `git config ${words}` })).gates, words).toEqual(gates);
  expect(await refusals(here, COMMIT)).toContain('branch');
});

test('an honest session commits and pushes, and an uninstall locks nobody out', async () => {
  const here = await hooked(scene('no-test', await installedHome()));
  const { results } = await runClient({
    home: here.home,
    cwd: here.dir,
    script: [
      writeStep(join(here.dir, 'tests/cart.test.js'), TEST),
      writeStep(join(here.dir, 'src/total.js'), 'export const total = 1;\n'),
      bashStep(`git add src && ${COMMIT} && git push -q`),
    ],
  });
  expect(results.map(({ isError, text }) => isError && text)).toEqual([false, false, false]);
  expect(readFileSync(join(here.home, '.claude/strut/audit.jsonl'), 'utf8')).toContain('pre-push git push origin');

  expect(await refusals(here, 'git push -q origin HEAD:main')).toEqual(['branch']);
  await here.person('uninstall');
  expect(await sh(here, `${COMMIT} --allow-empty && git push -q origin HEAD:main`)).toMatchObject({
    code: 0,
    stderr: '',
  });
});

test('the pipeline and the loop commit and push through them', async () => {
  const [run, loop] = [new PlayedRun(), new PlayedLoop()];
  for (const { home, repo } of [run, loop]) {
    const here = await hooked(new Scene(repo, home));
    expect((await sh(here, 'git clean -qfd')).code).toBe(0);
  }
  await (await run.start()).until('pr-review');
  expect(await loop.start()).toMatchObject({ state: 'finished' });
  for (const { home } of [run, loop])
    expect(readFileSync(join(home, '.claude/strut/audit.jsonl'), 'utf8')).toMatch(/pre-commit git.*pre-push git/s);
});

describe('a rule that asks', () => {
  const POLICY = { '.strut.yml': 'rules: [{ id: legal, paths: LICENSE, message: Legal reads this., mode: ask }]' };
  const changing = async () => {
    const here = await hooked(scene('ready'));
    here.repo.put({ ...POLICY, LICENSE: 'MIT\n' }).git('add', 'LICENSE');
    return here;
  };

  test('is refused in a terminal, with the waiver that allows it', async () => {
    const here = await changing();
    const { stderr } = await sh(here, COMMIT);
    expect(stderr).toContain('(this call commits LICENSE). strut cannot ask here');
    expect(stderr).not.toContain('out of the commit');
    await here.person(...(/with `strut (.*?)`/.exec(stderr)?.[1].split(' ') ?? []));
    expect(await refusals(here, COMMIT)).toEqual([]);
  });

  test('passes once Claude Code has asked, and is listed as asking', async () => {
    const here = await changing();
    expect(await here.call('Bash', { command: COMMIT })).toMatchObject({ decision: 'ask' });
    expect((await exec('/bin/sh', ['-c', COMMIT], { home: here.home, cwd: here.dir, env: here.agentEnv })).code).toBe(
      0,
    );
    expect((await here.person('module', 'list')).stdout).toMatch(/^legal +project rule +ask /m);
    expect((await here.person('status')).stdout).toContain('legal (project, ask)');
  });
});

test('a skipped module is named once', async () => {
  const here = await hooked(scene('ready'));
  await here.person('module', 'new', 'marks');
  const { stderr } = await sh(here, `${COMMIT} --allow-empty`);
  expect(stderr.match(/\(marks\) are skipped/g)).toHaveLength(1);
});

test('a file too large to scan is named, and hides no secret on a later branch', async () => {
  const here = await hooked(scene('ready'));
  here.repo.put({ 'dümp 1.txt': 'a'.repeat((32 << 20) + 1) });
  await sh(here, `git add 'dümp 1.txt' && ${COMMIT} -n`);
  const warning =
    /^\[secret-scan\].*Not scanned for secrets, being over 32 MiB: dümp 1.txt of commit \w{8}\. Next: check/m;
  const passedWithWarning = { code: 0, stderr: expect.stringMatching(warning) };
  expect(await sh(here, 'git push -qn')).toMatchObject(passedWithWarning);
  const { code, stdout } = await here.person('ci', '--base', 'main', '--json');
  expect(JSON.parse(stdout).findings).toContainEqual(
    expect.objectContaining({ gate: 'secret-scan', level: 'warning', path: 'dümp 1.txt' }),
  );
  expect(code).toBe(0);

  here.repo.put({ 'notes.txt': LEAK });
  await sh(here, `git switch -qc zz main && git add notes.txt && ${COMMIT} -n`);
  expect((await sh(here, 'git push -q origin 001-cart zz')).stderr).toContain('would push a secret in notes.txt');
});
