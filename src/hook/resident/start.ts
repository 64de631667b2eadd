import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Workspace } from '../../project/workspace.ts';
import { type Caller, strutDir } from '../../shared/caller.ts';
import { isInstalled } from '../../shared/current-runtime.ts';
import { statOf } from '../../shared/files.ts';
import { programPath } from '../../shared/runtime.ts';

/** How long one attempt to start blocks the next, so that a resident that keeps crashing costs little. */
const RETRY_AFTER_MS = 5000;

/** The first keeps memory use low. The second compiles all code, as most runs too seldom for V8 to choose to. */
const V8_FLAGS = ['--max-semi-space-size=4', '--always-sparkplug'];

export const startLockPath = (dir: string): string => join(dir, 'resident.starting');

/** Called by the cold hook when hook.sh found no resident. Errors are ignored: the next call is then cold too. */
export async function startResident(caller: Caller): Promise<void> {
  try {
    const dir = strutDir(caller.env);
    const lock = startLockPath(dir);
    const age = Date.now() - (statOf(lock)?.mtimeMs ?? 0);
    if (Math.abs(age) < RETRY_AFTER_MS || !isInstalled(dir)) return;
    if (!(await new Workspace(caller).currentProject()).policy.resident.enabled) return;
    if (statOf(lock)) rmSync(lock, { recursive: true });
    mkdirSync(lock); // fails for all but one of several callers

    const { startDetached } = await import('../../shared/processes.ts');
    startDetached([...V8_FLAGS, programPath('resident'), dir], { cwd: '/', env: {} });
  } catch {}
}
