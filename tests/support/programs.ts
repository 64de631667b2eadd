import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensureStrutDir } from '../../src/project/store/state-folders.ts';
import { strutDir } from '../../src/shared/caller.ts';
import { currentRuntime, type InstalledRuntime } from '../../src/shared/current-runtime.ts';
import { isWithin } from '../../src/shared/files.ts';
import { bareEnv, ROOT } from './environment.ts';
import { PREPARED_REPOS } from './prepared.ts';

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Launch {
  home: string;
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
  timeout?: number;
  /** Only root can name another user. */
  uid?: number;
}

/** Runs a program to its end in a bare environment. */
export function exec(
  program: string,
  args: string[],
  { home, cwd = home, env, input = '', timeout = 110_000, uid }: Launch,
): Promise<Exit> {
  const child = spawn(program, args, { cwd, env: { ...bareEnv(home), ...env }, timeout, uid, gid: uid });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output.stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text) => {
    output.stderr += text;
  });
  child.stdin.on('error', () => {}).end(input); // a program may exit without reading
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
  });
}

export const bundle = (name: string): string => join(ROOT, 'dist', `${name}.js`);

/** Runs this checkout's build of the command line. */
export const runStrut = (args: string[], launch: Launch): Promise<Exit> =>
  exec(process.execPath, [bundle('strut'), ...args], launch);

/** Runs `strut install` from this checkout's build. */
export async function runInstall(home: string): Promise<string> {
  const { code, stderr } = await runStrut(['install'], { home });
  if (code !== 0) throw new Error(`strut install failed: ${stderr}`);
  return home;
}

/**
 * Installs this checkout's build into a scratch HOME. Under the test run's scratch folder, the runtime's 2,000 files are
 * not copied: it is a link to one that the whole run shares. A test that alters those files needs `runInstall`.
 */
export async function installInto(home: string): Promise<string> {
  const prepared = process.env[PREPARED_REPOS];
  if (!prepared || !isWithin(dirname(prepared), home)) return runInstall(home);
  // Imported here, because the benchmarks load this file before there is a build.
  const { completeInstall } = await import('../../src/commands/install/install.ts');
  const { getInstallLayout } = await import('../../src/commands/install/layout.ts');
  const shared = await sharedRuntime(prepared);
  const env = bareEnv(home);
  const layout = getInstallLayout(env);
  const root = join(layout.runtimes, shared.name);
  ensureStrutDir(layout.dir);
  mkdirSync(layout.runtimes, { recursive: true });
  if (!existsSync(root)) symlinkSync(shared.root, root);
  completeInstall({ ...shared, root }, layout, env);
  return home;
}

async function sharedRuntime(prepared: string): Promise<InstalledRuntime> {
  const home = join(prepared, 'installed');
  if (!existsSync(home)) {
    const draft = await runInstall(mkdtempSync(`${home}-`));
    try {
      renameSync(draft, home);
    } catch {} // Another worker was first.
  }
  return currentRuntime(strutDir({ HOME: home })) as InstalledRuntime;
}
