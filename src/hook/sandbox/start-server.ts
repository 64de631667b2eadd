// The hook's part: it finds the strut commands in a Bash call that the sandbox would break, and starts their server.
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { effectsOf } from '../../effects/effects-of.ts';
import { strutArguments } from '../../effects/strut-commands.ts';
import type { HookEvent } from '../../engine/event.ts';
import { findWorktree } from '../../project/repo/find-worktree.ts';
import { worktreeRoots } from '../../project/repo/worktree-roots.ts';
import { Workspace } from '../../project/workspace.ts';
import { assertCallerProcess, type Caller, type Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { resolveRealPath } from '../../shared/files.ts';
import { startProcess } from '../../shared/processes.ts';
import { programPath } from '../../shared/runtime.ts';
import { needsOutside } from './commands.ts';
import { isSandboxOn } from './enabled.ts';
import type { ServerPlan } from './outside.ts';

/** The folder that the client lets its sandbox write. */
function sandboxTmpDir(env: Env): string {
  const parent = env[CLIENT_ENV.tmpDir] || (process.platform !== 'darwin' && env.TMPDIR) || '/tmp';
  const dir = join(parent, `claude-${process.getuid?.()}`);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  return realpathSync(dir);
}

function rootsAround(folder: string): string[] {
  const dir = resolveRealPath(folder);
  const worktree = findWorktree(dir);
  return worktree ? [worktree.root, ...worktreeRoots(worktree.commonDir)] : [dir];
}

/** Undefined if the call needs no server. */
export async function planServer({ tool, cwd }: HookEvent, caller: Caller): Promise<ServerPlan | undefined> {
  const projectDir = caller.env[CLIENT_ENV.projectDir] ?? cwd;
  if (!isSandboxOn(projectDir, caller.env)) return undefined;
  const workspace = new Workspace(caller);
  const environment = { ...caller, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  // The gates meet the same failure, and report it.
  const effects = await Promise.all((tool?.actions ?? []).map((it) => effectsOf(it, environment))).catch(() => []);
  const commands = effects
    .flat()
    .map((effect) => (effect.kind === 'run' && strutArguments(effect.argv)) || [])
    .filter(needsOutside);
  if (!commands.length) return undefined;
  assertCallerProcess(caller); // The server needs the whole environment, as for `gh` and the fleet.
  return { commands, roots: [projectDir, cwd].flatMap(rootsAround), tmpDir: sandboxTmpDir(caller.env) };
}

/** Resolves once the server listens. If it cannot start, the command inside says so. */
export async function startServer(plan: ServerPlan, env: Env): Promise<void> {
  const args = [programPath('strut'), '--serve-sandbox'];
  const child = startProcess(process.execPath, args, {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  // Not as an argument, which other users could read: a command may hold a secret.
  child.stdin?.on('error', () => {}).end(JSON.stringify(plan));
  await new Promise((resolve) => child.on('error', resolve).stdout?.once('data', resolve).once('close', resolve));
  child.stdout?.destroy();
  child.unref();
}
