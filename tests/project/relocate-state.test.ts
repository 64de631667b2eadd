import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { activeOverrides } from '../../src/project/active-overrides.ts';
import { strutDir } from '../../src/shared/caller.ts';
import { walkFiles } from '../../src/shared/files.ts';
import { CheckRunStore } from '../../src/workflow/checks/check-run-store.ts';
import { ClaimStore } from '../../src/workflow/claims/claim-store.ts';
import { projectStateDir } from '../../src/workflow/contracts/output-store.ts';
import { prepared } from '../support/prepared.ts';
import { Repo } from '../support/repo.ts';
import { asPerson, must, started, statusOf } from '../support/running-workflow.ts';
import { Scene, scene } from '../support/scene.ts';
import { put, scratchDir } from '../support/scratch.ts';
import { repo } from '../support/worlds.ts';

const STEPS = [{ id: 'plan' }, { id: 'build' }];
/** The workflow is committed, as with an uncommitted file each check would run in a copy of the project. */
const FILES = {
  '.strut.yml': 'checks: { test: "true" }\n',
  'workflows/flow.yml': JSON.stringify({ name: 'flow', steps: STEPS }),
};
const KEPT = ['outputs', 'specs', 'earlier-runs'] as const;
const ALL = { run: 'flow', off: 'here', waivers: ['docs'], trusted: true, checks: 'passed', claims: ['T001'], kept: 3 };
const NONE = { run: undefined, off: null, waivers: [], trusted: false, checks: undefined, claims: [], kept: 0 };

const shell = (...[program = '', ...args]: string[]) => execFileSync(program, args);
const at = ({ home }: Scene, dir: string) => new Scene(new Repo(dir), home);

/** A repository with state of every kind. */
async function used(): Promise<Scene> {
  const here = await started(
    scene((dir) => prepared('relocated', dir, (at) => repo(at, FILES).branch('001-cart'))),
    STEPS,
  );
  const commands = ['verify test', 'tasks next --session a', 'trust', 'waive docs --branch --reason no', 'off'];
  for (const command of commands) await must(here.person(...command.split(' ')));
  await asPerson(here, async (project) => KEPT.map((kind) => put(projectStateDir(project, kind), { note: '' })));
  return here;
}

const stateOf = (here: Scene) =>
  asPerson(here, async (project) => {
    const { store } = project;
    const { off, waivers } = activeOverrides(project);
    return {
      run: store.runs.read<{ workflow: { name: string } }>(project.root)?.workflow.name,
      off,
      waivers: waivers.map(({ gate }) => gate),
      trusted: await project.isTrusted(),
      checks: (await new CheckRunStore(project).latest({ verb: 'test' }))?.outcome,
      claims: new ClaimStore(await store.db(), project.checkout?.worktree.commonDir ?? '')
        .history()
        .map(({ id }) => id),
      kept: KEPT.filter((kind) => existsSync(join(projectStateDir(project, kind), 'note'))).length,
    };
  });

/** A folder on another file system than the scratch folders, if the machine has one. */
function otherDisk(): string | undefined {
  if (!existsSync('/dev/shm') || statSync('/dev/shm').dev === statSync(scratchDir()).dev) return undefined;
  const dir = mkdtempSync('/dev/shm/strut-test-');
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

/** Leaves strut's folder and the repository as the first release would have. */
function asReleased(here: Scene): void {
  rmSync(join(strutDir(here.agentEnv), 'places'), { recursive: true });
  rmSync(join(here.dir, '.git/strut-id'));
}

describe('a repository', () => {
  test('keeps its state when renamed, and a new clone at its old path has none', async () => {
    const here = await used();
    const moved = `${here.dir}-moved`;
    shell('mv', here.dir, moved);
    shell('git', 'clone', '-q', `${here.dir}.git`, here.dir);
    expect(await stateOf(here)).toEqual(NONE);
    expect(await stateOf(at(here, moved))).toEqual(ALL);
    expect(await statusOf(at(here, moved))).toMatchObject({ step: 'plan', file: join(moved, 'workflows/flow.yml') });
    expect((await here.askWrite('src/cart.js')).gates).toContain('branch');
  });

  test('keeps it on another file system, and retention then leaves it alone', async ({ skip }) => {
    const disk = otherDisk();
    skip(!disk, 'there is only one file system');
    const here = await used();
    shell('mv', here.dir, `${disk}/shop`);
    const there = at(here, `${disk}/shop`);
    expect(await stateOf(there)).toEqual(ALL);
    for (const file of walkFiles(strutDir(here.agentEnv))) if (file.endsWith('.json')) utimesSync(file, 1, 1);
    await must(there.person('prune'));
    expect(await stateOf(there)).toEqual(ALL);
  });

  test('shares nothing with a copy, even one that is seen first after the original has moved', async () => {
    const here = await used();
    const copies = [
      ['-r', `${here.dir}-r`],
      ['-a', `${here.dir}-a`],
      ['-r', `${otherDisk() ?? scratchDir()}/shop`],
    ] as const;
    for (const [option, copy] of copies) shell('cp', option, here.dir, copy);
    shell('mv', here.dir, `${here.dir}-moved`);
    for (const [, copy] of copies) expect(await stateOf(at(here, copy)), copy).toEqual(NONE);
    expect(await stateOf(at(here, `${here.dir}-moved`))).toEqual(ALL);
  });

  test('keeps it when restored from a backup or stripped of its marker, and loses it when cloned again', async () => {
    const here = await used();
    shell('cp', '-a', here.dir, `${here.dir}-backup`);
    rmSync(here.dir, { recursive: true });
    shell('mv', `${here.dir}-backup`, here.dir);
    expect(await stateOf(here)).toEqual(ALL);
    rmSync(join(here.dir, '.git/strut-id'));
    expect(await stateOf(here)).toEqual(ALL);
    rmSync(here.dir, { recursive: true });
    shell('git', 'clone', '-q', `${here.dir}.git`, here.dir);
    expect(await stateOf(here)).toEqual(NONE);
  });

  test('is not written to by looking, and is followed where .git is read-only', async () => {
    const here = scene((dir) => repo(dir, { 'TODO.md': null }));
    const entries = readdirSync(join(here.dir, '.git'));
    await here.fire('SessionStart');
    await here.askWrite('README.md');
    await must(here.person('status'));
    expect(readdirSync(join(here.dir, '.git'))).toEqual(entries);

    const moved = `${here.dir}-moved`;
    chmodSync(join(here.dir, '.git'), 0o555);
    await must(here.person('off'));
    shell('mv', here.dir, moved);
    const { off } = await stateOf(at(here, moved));
    chmodSync(join(moved, '.git'), 0o755);
    expect(off).toBe('here');
  });
});

test('a linked worktree keeps its run when moved, and one added at its path has none', async () => {
  const main = scene('main');
  const [first, second] = [`${main.dir}-first`, `${main.dir}-second`];
  main.repo.git('worktree', 'add', '-q', first);
  await started(at(main, first), STEPS);
  main.repo.git('worktree', 'move', first, second).git('worktree', 'add', '-q', '--detach', first);
  expect((await statusOf(at(main, second))).state).toBe('running');
  expect((await statusOf(at(main, first))).state).toBe('none');

  shell('cp', '-r', second, `${second}-copy`);
  expect((await statusOf(at(main, `${second}-copy`))).state).toBe('none');
  shell('mv', main.dir, `${main.dir}-moved`);
  await statusOf(at(main, second));
  const moved = at(main, `${main.dir}-moved`).repo.git('worktree', 'repair');
  expect((await statusOf(at(main, second))).state).toBe('running');

  moved.git('worktree', 'remove', '--force', second).git('worktree', 'add', '-q', '--detach', second);
  expect((await statusOf(at(main, second))).state).toBe('none');
});

test('a plain folder keeps its run through a rename and `git init`, and a new one at its path has none', async () => {
  const here = await started(scene(), STEPS);
  await must(here.person('off'));
  const moved = `${here.dir}-moved`;
  shell('mv', here.dir, moved);
  expect(await stateOf(at(here, join(here.dir, 'sub')))).toEqual(NONE);
  expect(await stateOf(at(here, join(moved, 'workflows')))).toMatchObject({ run: 'flow', off: 'here' });
  at(here, moved).repo.init();
  expect((await statusOf(at(here, moved))).state).toBe('running');
});

describe('what the first release stored', () => {
  test('opens whole, and follows a move once strut has run anywhere', async () => {
    const here = await used();
    asReleased(here);
    await at(here, scratchDir()).fire('SessionStart');
    shell('mv', here.dir, `${here.dir}-moved`);
    expect(await stateOf(at(here, `${here.dir}-moved`))).toEqual(ALL);
  });

  test.each([
    ['comes back to a folder that was away at the upgrade', true, ALL],
    ['does not pass to one made since', false, NONE],
  ])('%s', async (_, returns, expected) => {
    const here = await used();
    asReleased(here);
    shell('mv', here.dir, `${here.dir}-away`);
    await at(here, scratchDir()).fire('SessionStart');
    if (returns) shell('mv', `${here.dir}-away`, here.dir);
    else shell('git', 'clone', '-q', `${here.dir}.git`, here.dir);
    expect(await stateOf(here)).toEqual(expected);
  });
});
