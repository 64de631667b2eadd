import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Workspace } from '../../../src/project/workspace.ts';
import { relativePosixPath, walkFiles } from '../../../src/shared/files.ts';
import { sha256 } from '../../../src/shared/hash.ts';
import { withIsolatedCopy } from '../../../src/workflow/checks/copy/isolated-copy.ts';
import type { IsolatedCopy } from '../../../src/workflow/checks/run-commands.ts';
import { bareEnv } from '../../support/environment.ts';
import { prepared } from '../../support/prepared.ts';
import { type Files, Repo } from '../../support/repo.ts';
import { exec, scratchDir } from '../../support/scratch.ts';

type Variables = Record<string, string | undefined>;

function fingerprint(path: string): string {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return readlinkSync(path);
  // A huge file is slow to hash, and no write to it could leave its ctime as it was.
  return stats.size > 64 << 20 ? `${stats.size} ${stats.ctimeMs}` : sha256(readFileSync(path));
}

/** Every file and link beneath a folder, with what it holds. */
export const contentsOf = (dir: string): Record<string, string> =>
  Object.fromEntries([...walkFiles(dir)].map((path) => [relativePosixPath(dir, path), fingerprint(path)]));

/** Runs a line that has to succeed, and gives what it printed. */
async function shell(line: string, cwd: string, home: string, env: Variables): Promise<string> {
  const { code, stdout, stderr } = await exec('bash', ['-ec', line], { home, cwd, env });
  expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
  return stdout.trim();
}

export interface Copy extends IsolatedCopy {
  run(line: string): Promise<string>;
}

/** A person's project, alone in a folder, to take copies of. */
export class Original {
  readonly home = scratchDir();
  readonly parent = scratchDir();
  readonly repo: Repo;
  readonly env: Variables = { ...bareEnv(this.home), TMPDIR: scratchDir() };
  progress = '';

  constructor(files: Files, name = 'shop') {
    this.repo = prepared(['original', files], join(this.parent, name), (dir) => new Repo(dir).init().commit(files));
  }

  run(line: string): Promise<string> {
    return shell(line, this.repo.dir, this.home, this.env);
  }

  /** Works in a copy of HEAD, and checks that no byte in or beside the project has changed. */
  async inCopy<T>(work: (copy: Copy) => Promise<T>, fromDisk: string[] = []): Promise<T> {
    const before = contentsOf(this.parent);
    const project = await new Workspace({ cwd: this.repo.dir, env: this.env }).currentProject();
    const { commit } = await project.requireCheckout().head();
    const onOutput = (text: string) => {
      this.progress += text;
    };
    const result = await withIsolatedCopy(
      project,
      { commit, fromDisk },
      (copy) => work({ ...copy, run: (line) => shell(line, copy.root, this.home, copy.env) }),
      { onOutput },
    );
    expect(contentsOf(this.parent)).toEqual(before);
    return result;
  }

  runInCopy(line: string, fromDisk?: string[]): Promise<string> {
    return this.inCopy(({ run }) => run(line), fromDisk);
  }
}

/** A workspace whose `show.js` prints what its package `lib` exports. */
export const WORKSPACE = {
  '.gitignore': 'node_modules\ndist\n.env\n.yarn\n.pnp.*\n',
  'package.json': JSON.stringify({
    name: 'shop',
    private: true,
    workspaces: ['packages/*'],
    dependencies: { lib: '*' },
  }),
  'packages/lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0', bin: { 'lib-cli': 'cli.js' } }),
  'packages/lib/index.js': "module.exports = 'committed';\n",
  'packages/lib/cli.js': "#!/usr/bin/env node\nconsole.log(require('./index.js'));\n",
  'show.js': "console.log(require('lib'));\n",
};

export const HALF_EDITED = { 'packages/lib/index.js': "module.exports = 'half edited';\n" };

/** That workspace, with its dependencies installed. */
export function installed(files = {}): Original {
  const original = new Original({ ...WORKSPACE, ...files });
  original.repo.put({ 'node_modules/dep/index.js': 'installed' }).link('node_modules/lib', '../packages/lib');
  return original;
}
