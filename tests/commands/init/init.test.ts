import { expect, test } from 'vitest';
import { builtInGates } from '../../../modules/index.ts';
import { loadPolicy } from '../../../src/project/policy/load.ts';
import { DEFAULT_POLICY, DEFAULT_SECTIONS } from '../../../src/project/policy/policy.ts';
import { readText } from '../../../src/shared/files.ts';
import { scene } from '../../support/scene.ts';

const SCAN = '.github/workflows/secret-scan.yml';
const init = async (here) => JSON.parse((await here.strut('init', '--json')).stdout).files;
const created = async (here) => (await init(here)).filter((file) => file.created).map(({ path }) => path);

test('it writes both files once, and logs that', async () => {
  const here = scene('no-ci');
  expect(await created(here)).toEqual(['.strut.yml', SCAN]);
  here.repo.commit();
  expect((await here.strut('init')).stdout).toContain('Nothing changed.');
  expect(here.repo.ask('status', '--short')).toBe('');
  expect((await here.strut('log')).stdout).toContain(`created ${SCAN}`);
});

test('the policy changes no default, with its comments or without', async () => {
  const here = scene('no-git');
  expect(await created(here)).toEqual(['.strut.yml']);
  expect(await loadPolicy(here.dir, here.agentEnv)).toEqual({
    policy: DEFAULT_POLICY,
    global: DEFAULT_POLICY,
    digest: expect.any(String),
  });

  here.repo.put({ '.strut.yml': readText(`${here.dir}/.strut.yml`).replace(/^ {2}# /gm, '  ') });
  const { policy, broken } = await loadPolicy(here.dir, here.agentEnv);
  expect(broken).toBeUndefined();
  expect(policy).toMatchObject(DEFAULT_SECTIONS);
  for (const { id, mode = 'block' } of builtInGates) expect(policy.gates[id].mode).toBe(mode);
});

test('it keeps what is there, and finds another name where its own is taken', async () => {
  const here = scene('no-ci');
  here.repo.commit({ '.strut.yaml': '', [SCAN]: '# gitleaks, some day\n' });
  expect(await created(here)).toEqual(['.github/workflows/secret-scan-2.yml']);
  expect(here.repo.ask('diff')).toBe('');
  expect(await created(scene('ready'))).toEqual(['.strut.yml']);
});

test('a GitLab remote gets a GitLab pipeline', async () => {
  const here = scene('no-ci');
  here.repo.git('remote', 'set-url', 'origin', 'git@gitlab.example.com:shop/shop.git');
  expect(await created(here)).toEqual(['.strut.yml', '.gitlab-ci.yml']);
  expect(await created(here)).toEqual([]);
});

test('an existing GitLab pipeline gets a file to include', async () => {
  const here = scene('no-ci');
  here.repo.put({ '.gitlab-ci.yml': 'a: {script: [make]}\n' });
  await init(here);
  expect((await init(here))[1]).toMatchObject({
    created: false,
    todo: expect.stringContaining('- local: .gitlab/secret-scan.yml'),
  });
  here.repo.commit({ '.gitlab-ci.yml': 'include:\n  - local: .gitlab/secret-scan.yml\na: {script: [make]}\n' });
  expect((await here.call('Bash', { command: 'git push' })).decision).toBe('pass');
});
