// The real client, with its real sandbox.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stopResident } from '../../../src/hook/resident/address.ts';
import { createTempFolder, removeFolder } from '../../../src/shared/temp-folder.ts';
import { hasSandbox } from '../../support/environment.ts';
import { runInstall } from '../../support/programs.ts';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import type { Files } from '../../support/repo.ts';
import { put, runStrut, scratchDir } from '../../support/scratch.ts';
import { ScriptedGh } from '../../support/scripted-gh.ts';
import type { Script } from '../../support/scripted-model.ts';
import { repo, TEST } from '../../support/worlds.ts';

const CART = 'export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n';

async function sandboxed(files: Files = {}, settings: (strutDir: string) => object = () => ({})) {
  // The usual scratch folder is in /dev/shm, which the sandbox does not see.
  const dir = createTempFolder('test', '/tmp');
  const [home, TMPDIR] = [join(dir, 'home'), join(dir, 't')];
  const strutDir = join(home, '.claude', 'strut');
  onTestFinished(() => {
    stopResident(strutDir);
    return removeFolder(dir);
  });
  mkdirSync(TMPDIR);
  await runInstall(
    put(home, { '.claude/settings.json': JSON.stringify({ sandbox: { enabled: true }, ...settings(strutDir) }) }),
  );
  const project = repo(join(dir, 'shop'), files);
  return {
    home,
    project,
    run: async (script: Script, env?: Record<string, string>) =>
      (await runClient({ home, cwd: project.dir, script, env: { TMPDIR, ...env } })).results,
    servers: () => readdirSync(join(TMPDIR, `claude-${process.getuid?.()}`)).filter((name) => /^strut-call/.test(name)),
  };
}

const passed = (text: string) => ({ isError: false, text: expect.stringContaining(text) });
const failed = (text: string) => ({ isError: true, text: expect.stringContaining(text) });

/** A git hook that notes where it ran. */
function addHook(dir: string, name: string): void {
  put(dir, { [`.git/hooks/${name}`]: `#!/bin/sh\necho "${name} sandbox=$SANDBOX_RUNTIME" >>.git/hooks.log\n` });
  chmodSync(join(dir, '.git/hooks', name), 0o755);
}

describe.skipIf(!hasSandbox)('with the sandbox on', () => {
  test('a change goes from a branch to a proof, which still holds outside', async () => {
    const { home, project, run, servers } = await sandboxed();
    addHook(project.dir, 'post-checkout');
    const results = await run([
      bashStep('strut branch fix/total && strut spec use 001'),
      bashStep('cd docs && strut spec new refunds; cd ..; rm -r specs/002-refunds'),
      writeStep(join(project.dir, 'tests/cart.test.js'), TEST),
      bashStep('strut verify test'),
      writeStep(join(project.dir, 'src/cart.js'), CART),
      bashStep('strut verify && strut prove'),
      bashStep('git add src tests && git commit -qm "Sum the cart"'),
      bashStep('strut status; strut log -n 3; strut stats; strut report'),
    ]);

    expect(results).toMatchObject([
      passed('now uses specs/001-cart/spec.md'),
      passed('Created specs/002-refunds/spec.md'),
      { isError: false },
      { text: expect.stringContaining('as it should') },
      { isError: false },
      passed('The proof holds'),
      { isError: false },
      passed('.html'),
    ]);
    expect(readFileSync(join(project.dir, '.git/hooks.log'), 'utf8')).toBe('post-checkout sandbox=1\n');
    // With no placeholder left, the gates find the results that were recorded among them.
    const push = await runStrut(['explain', 'git push -u origin fix/total && gh pr create --fill', '--json'], {
      home,
      cwd: project.dir,
    });
    expect(JSON.parse(push.stdout).gates).toContainEqual({ gate: 'proof', verdict: 'pass', findings: [] });
    await expect.poll(servers).toEqual([]);
  });

  test("the project's tests cannot write outside it, or read what the sandbox hides, even in a copy", async () => {
    const { home, project, run } = await sandboxed({}, () => ({ permissions: { deny: ['Read(./.env)'] } }));
    const outside = join(home, 'written');
    const writes = `import { writeFileSync } from 'node:fs';\nwriteFileSync(${JSON.stringify(outside)}, '');\n`;
    const readsEnv = `import { existsSync, statSync } from 'node:fs';
test('sees no .env', () => assert.ok(!existsSync('.env') || !statSync('.env').isFile()));\n`;
    project.branch('001-cart').put({ 'tests/cart.test.js': TEST + readsEnv, 'src/cart.js': CART });

    expect(
      await run([
        bashStep('strut prove'),
        writeStep(join(project.dir, 'tests/writes.test.js'), writes),
        bashStep('strut verify test'),
        bashStep('strut prove'),
      ]),
    ).toMatchObject([passed('The proof holds'), { isError: false }, failed('EROFS'), failed('The proof fails')]);
    expect(existsSync(outside)).toBe(false);
  });

  test("a live claim is kept from a second session, even where the sandbox may write strut's folder", async () => {
    const { project, run } = await sandboxed({ 'claim.sh': 'strut tasks claim T001\n' }, (strutDir) => ({
      sandbox: { enabled: true, filesystem: { allowWrite: [strutDir] } },
    }));
    const claim = bashStep('strut tasks claim T001');
    const waits = bashStep('touch claimed.log; until [ -e tried.log ]; do sleep 0.1; done');
    const first = run([claim, waits]);
    await expect.poll(() => existsSync(join(project.dir, 'claimed.log')), { timeout: 60_000 }).toBe(true);
    const second = await run([
      claim,
      bashStep('sh claim.sh'),
      bashStep('strut tasks next'),
      bashStep('touch tried.log'),
    ]);

    expect(await first).toMatchObject([passed('Yours: T001'), { isError: false }]);
    expect(second.slice(0, 3)).toMatchObject([failed('T001'), failed('not from a script'), passed('Yours: T002')]);
    expect(await run([claim])).toMatchObject([passed('Yours: T001')]);
  });

  test("a workflow commits and pushes, with git's hooks and strut's own in the sandbox", async () => {
    const workflow = `name: ship
version: 1
steps:
  - { id: branch, name: Branch, run: branch }
  - { id: work, name: Work, allow: { write: [test, source] }, completion: { require_changed: [source] } }
  - { id: check, name: Check, run: checks, completion: { require_checks: [test] } }
  - { id: ship, name: Ship, run: [commit, open-pr] }
`;
    const { home, project, run } = await sandboxed({ 'workflows/ship.yml': workflow });
    // The sandbox can push only to a remote that it can write.
    project
      .git('clone', '-q', '--bare', '.', '.git/remote')
      .git('remote', 'set-url', 'origin', join(project.dir, '.git/remote'));
    for (const hook of ['pre-commit', 'pre-push']) addHook(project.dir, hook);
    await runStrut(['init', '--git-hooks'], { home, cwd: project.dir });
    project.git('clean', '-qf');
    const gh = new ScriptedGh(scratchDir());
    const complete = bashStep('strut-workflow complete');

    const results = await run(
      [
        bashStep('echo cart | strut-workflow start ship --change -'),
        complete,
        bashStep('strut spec use 001 && strut-workflow next'),
        writeStep(join(project.dir, 'tests/cart.test.js'), TEST),
        bashStep('strut verify test || true'),
        writeStep(join(project.dir, 'src/cart.js'), CART),
        bashStep('for step in work check; do strut-workflow complete $step; done'),
        complete,
      ],
      { PATH: gh.PATH },
    );

    expect(results.filter(({ isError }) => isError)).toEqual([]);
    expect(results.at(-1)?.text).toContain('/pull/1');
    expect(project.ask('show', '--name-only', '--format=', '@{upstream}')).toBe('src/cart.js\ntests/cart.test.js');
    expect(readFileSync(join(project.dir, '.git/hooks.log'), 'utf8')).toBe(
      'pre-commit sandbox=1\npre-push sandbox=1\n',
    );
  });
});
