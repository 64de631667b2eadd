import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { processStartTime } from '../../src/shared/process-start.ts';
import { splitLines } from '../../src/shared/text.ts';
import { cli } from '../support/cli.ts';
import { insist } from '../support/following.ts';
import { pathWithGit } from '../support/git-stand-in.ts';
import { pathWith } from '../support/home.ts';
import { scene } from '../support/scene.ts';
import { installedHome, scratchDir } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';
import { Relay, WAYS } from './relay.ts';

const WRITE = 'echo x > src/cart.js';
const LONG_POLL = { timeout: 20_000 };

const FAULTS = [
  ['git is missing', {}, { PATH: await pathWith('cat') }, /git is not on PATH.*install git/],
  ['git crashes', {}, pathWithGit('kill -KILL $$'), /ended with SIGKILL/],
  ['another user owns it', {}, { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }, /dubious ownership.*person.*safe\.directory/s],
  ['the index is corrupt', { '.git/index': 'junk' }, {}, /read-tree HEAD/],
  ['HEAD is corrupt', { '.git/HEAD': 'junk' }, {}, /\.git\/HEAD, which should be/],
  ['HEAD is gone', { '.git/HEAD': null }, {}, /\.git\/HEAD, which should be/],
  ['its config is corrupt', { '.git/config': '[[' }, {}, /bad config line 1/],
];

describe.each(WAYS)('%s', (way) => {
  const relay = new Relay(way);

  test.each(FAULTS)(
    'when %s, changes are refused, guards still apply and a person can switch strut off',
    async (_, files, env, cause) => {
      const here = scene('main', relay.home);
      // A fault in the environment can also affect the hook script, so those cases always run it.
      const mayRunInProcess = !Object.keys(env).length;
      await relay.bash(here.dir, WRITE, { mayRunInProcess: true });
      here.repo.put(files);
      const bash = (command) => relay.bash(here.dir, command, { env, mayRunInProcess });
      const refusal = await bash(WRITE);
      expect(refusal).toMatchObject({ decision: 'deny', gates: ['git'], text: expect.stringMatching(cause) });
      expect(refusal.text).not.toContain('strut waive');
      for (const command of ['cat .env', `echo ${secrets.github_token}; git add .`, 'git stash clear']) {
        expect((await bash(command)).gates.join(), command).toMatch(/secret-scan|danger/);
      }
      expect((await bash('cat README.md; git status')).decision).toBe('pass');

      const fire = (event, fields) =>
        relay.send(JSON.stringify({ hook_event_name: event, session_id: 'tab', ...fields }), {
          event,
          cwd: here.dir,
          env,
          mayRunInProcess,
        });
      for (const event of ['SessionStart', 'UserPromptSubmit', 'Stop'])
        expect((await fire(event)).decision).toBe('pass');
      const person = (...args) => cli(args, { home: relay.home, cwd: here.dir, env });
      expect(await person('status')).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
      await fire('UserPromptSubmit', { prompt: 'strut off --all' });
      expect((await bash(WRITE)).decision).toBe('pass');
      expect(await person('on')).toMatchObject({ code: 0 });
    },
  );

  test('a stale index.lock changes no verdict, and is left alone', async () => {
    const { dir } = scene('main').repo.put({ '.git/index.lock': '' });
    expect((await relay.bash(dir, WRITE)).gates).toContain('branch');
    expect((await relay.bash(dir, 'rm .git/index.lock')).decision).toBe('pass');
    expect(existsSync(`${dir}/.git/index.lock`)).toBe(true);
  });
});

describe('a hanging git', () => {
  const relays = WAYS.map((way) => new Relay(way));

  async function hang(relay) {
    const { dir } = scene('ready');
    const log = `${scratchDir()}/pids`;
    const hangingGit = pathWithGit(`trap '' TERM; sleep 100 & echo $$ $! >> ${log}; wait`);
    const env = { ...hangingGit, STRUT_GIT_TIMEOUT_SECONDS: '3' };
    const stuck = relay.bash(dir, `for n in 1 2 3 4; do echo $(git ls-files $n); done; ${WRITE}`, { env });
    await expect.poll(() => existsSync(log), LONG_POLL).toBe(true);
    expect((await relay.bash(dir, WRITE)).decision).toBe('pass');
    expect(await stuck).toMatchObject({ gates: ['git'], text: expect.stringContaining('no answer in 3 seconds') });
    // Waiting again for each of the four queries would, at the usual limit, outlast the client's 60 seconds.
    expect(splitLines(readFileSync(log, 'utf8')).length, 'git processes started').toBeLessThan(4);
    const pids = readFileSync(log, 'utf8').match(/\d+/g).map(Number);
    await expect.poll(() => pids.filter(processStartTime), LONG_POLL).toEqual([]);
    expect((await relay.bash(dir, WRITE)).decision).toBe('pass');
  }

  test('is waited for once, holds up no other call and leaves no process', () => Promise.all(relays.map(hang)));
});

test('the advice for a corrupt index repairs it and loses no work', async () => {
  const here = scene('ready', await installedHome());
  here.repo.put({ '.git/index': 'junk' });
  expect(await insist(here, WRITE)).toBe(1);
  expect(here.repo.ask('diff', '--name-only')).toBe('src/cart.js\nsrc/util.js');
});
