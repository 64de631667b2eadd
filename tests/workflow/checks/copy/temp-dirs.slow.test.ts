import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { walkFiles } from '../../../../src/shared/files.ts';
import { ROOT } from '../../../support/environment.ts';
import { installed } from '../copying.ts';

test.each(['SIGINT', 'SIGKILL'] as const)('a copy is removed after %s', async (signal) => {
  const o = installed();
  const program = `
    import { withIsolatedCopy } from './src/workflow/checks/copy/isolated-copy.ts';
    import { Workspace } from './src/project/workspace.ts';
    const project = await new Workspace({ cwd: process.argv[1], env: process.env }).currentProject();
    await withIsolatedCopy(project, await project.requireCheckout().head(), ({ root }) => new Promise(() => setInterval(console.log, 50, root)));`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', program, o.repo.dir];
  const child = spawn(process.execPath, args, { cwd: ROOT, env: o.env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [root = ''] = String(await Promise.race([once(child.stdout, 'data'), text(child.stderr)])).split('\n');
  expect(existsSync(join(root, 'show.js')), root).toBe(true);
  child.kill(signal);
  const left = () => [...walkFiles(`${o.env.TMPDIR}`)].filter((path) => path.includes('strut-copies'));
  await expect.poll(left, { timeout: 60_000 }).toEqual([]);
});
