// Scratch HOMEs, each with one kind of hook in its settings.

import assert from 'node:assert';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findRunningResident } from '../../src/hook/resident/address.ts';
import { strutDir } from '../../src/shared/caller.ts';
import { fireInstalled } from '../../tests/support/installed-hooks.ts';
import { bundle, exec, type Launch, runInstall, runStrut } from '../../tests/support/programs.ts';
import { Repo } from '../../tests/support/repo.ts';
import type { BenchContext } from './context.ts';

export const PEER = 'cc-safety-net@2.4.5';
export const EMPTY_NODE = ['-e', 'process.stdin.resume()'];

/** Resolves to what the program printed, if it succeeds. */
export async function execOrThrow(program: string, args: string[], launch: Launch): Promise<string> {
  const { code, stdout, stderr } = await exec(program, args, launch);
  assert(code === 0, `${args.join(' ')} ended with ${code}: ${stderr}${stdout}`);
  return stdout;
}

export const strut = (args: string[], launch: Launch): Promise<string> =>
  execOrThrow(process.execPath, [bundle('strut'), ...args], launch);

function nodeHookHome(bench: BenchContext, args: string[]): string {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: process.execPath, args }] }] };
  return new Repo(bench.dir()).put({ '.claude/settings.json': JSON.stringify({ hooks }) }).dir;
}

export const emptyNodeHome = (bench: BenchContext): string => nodeHookHome(bench, EMPTY_NODE);

export async function peerHome(bench: BenchContext): Promise<string> {
  const dir = bench.dir();
  // npm keeps the developer's environment, which says how to reach the registry.
  const flags = ['--prefix', dir, '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
  await execOrThrow('npm', ['install', ...flags, PEER], { home: dir, env: process.env });
  return nodeHookHome(bench, [
    join(dir, 'node_modules/cc-safety-net/dist/bin/cc-safety-net.js'),
    'hook',
    '--coding-cli',
  ]);
}

async function strutHome(bench: BenchContext): Promise<string> {
  const home = await runInstall(bench.dir());
  bench.onClose(() => runStrut(['uninstall'], { home }));
  return home;
}

export async function coldHome(bench: BenchContext): Promise<string> {
  return new Repo(await strutHome(bench)).put({ '.claude/strut/policy.yml': 'resident: { enabled: false }\n' }).dir;
}

export const residentPid = (home: string): number | undefined => findRunningResident(strutDir({ HOME: home }))?.pid;

/** An install whose resident is running. `prepare` runs before the resident starts. */
export async function warmHome(bench: BenchContext, prepare?: (home: string) => Promise<unknown>): Promise<string> {
  const home = await strutHome(bench);
  await prepare?.(home);
  await fireInstalled(home, { hook_event_name: 'UserPromptSubmit', session_id: 'first', cwd: home, prompt: 'Hello' });
  const deadline = Date.now() + 20_000;
  while (!residentPid(home)) {
    assert(Date.now() < deadline, 'No resident started.');
    await sleep(100);
  }
  return home;
}
