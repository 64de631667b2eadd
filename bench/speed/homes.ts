// Scratch HOMEs, each with one kind of hook in its settings.
import assert from 'node:assert';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fireInstalled } from '../../tests/support/installed-hooks.ts';
import { bundle, exec, type Launch, runInstall, runStrut } from '../../tests/support/programs.ts';
import { Repo } from '../../tests/support/repo.ts';
import type { Lab } from './lab.ts';

export const PEER = 'cc-safety-net@2.4.5';
export const EMPTY_NODE = ['-e', 'process.stdin.resume()'];

/** Resolves to what the program printed, if it succeeds. */
export async function succeed(program: string, args: string[], launch: Launch): Promise<string> {
  const { code, stdout, stderr } = await exec(program, args, launch);
  assert(code === 0, `${args.join(' ')} ended with ${code}: ${stderr}${stdout}`);
  return stdout;
}

export const strut = (args: string[], launch: Launch): Promise<string> =>
  succeed(process.execPath, [bundle('strut'), ...args], launch);

function nodeHookHome(lab: Lab, args: string[]): string {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: process.execPath, args }] }] };
  return new Repo(lab.dir()).put({ '.claude/settings.json': JSON.stringify({ hooks }) }).dir;
}

export const emptyNodeHome = (lab: Lab): string => nodeHookHome(lab, EMPTY_NODE);

export async function peerHome(lab: Lab): Promise<string> {
  const dir = lab.dir();
  // npm keeps the developer's environment, which says how to reach the registry.
  const flags = ['--prefix', dir, '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
  await succeed('npm', ['install', ...flags, PEER], { home: dir, env: process.env });
  return nodeHookHome(lab, [join(dir, 'node_modules/cc-safety-net/dist/bin/cc-safety-net.js'), 'hook', '--coding-cli']);
}

async function strutHome(lab: Lab): Promise<string> {
  const home = await runInstall(lab.dir());
  lab.atClose(() => runStrut(['uninstall'], { home }));
  return home;
}

export async function coldHome(lab: Lab): Promise<string> {
  return new Repo(await strutHome(lab)).put({ '.claude/strut/policy.yml': 'resident: { enabled: false }\n' }).dir;
}

export async function residentPid(home: string): Promise<number | undefined> {
  return JSON.parse(await strut(['status', '--json'], { home })).resident?.pid;
}

/** Its resident is running. `prepare` comes before that starts. */
export async function warmHome(lab: Lab, prepare?: (home: string) => Promise<unknown>): Promise<string> {
  const home = await strutHome(lab);
  await prepare?.(home);
  await fireInstalled(home, { hook_event_name: 'UserPromptSubmit', session_id: 'first', cwd: home, prompt: 'Hello' });
  const deadline = Date.now() + 20_000;
  while (!(await residentPid(home))) {
    assert(Date.now() < deadline, 'No resident started.');
    await sleep(100);
  }
  return home;
}
