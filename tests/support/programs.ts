import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { bareEnv, ROOT } from './environment.ts';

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

/** Installs this checkout's build into a scratch HOME. */
export async function installInto(home: string): Promise<string> {
  const { code, stderr } = await runStrut(['install'], { home });
  if (code !== 0) throw new Error(`strut install failed: ${stderr}`);
  return home;
}
