import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Workspace } from '../../project/workspace.ts';
import { type Caller, strutDir } from '../../shared/caller.ts';
import { isInstalled } from '../../shared/current-runtime.ts';
import { statOf } from '../../shared/files.ts';
import { programPath } from '../../shared/runtime.ts';

/** How long one start keeps others from trying, so that a resident that cannot run costs little. */
const START_MS = 5000;

/** A small young generation keeps memory flat. Most code runs once a call, too seldom for V8 to compile it by itself. */
const V8_FLAGS = ['--max-semi-space-size=4', '--always-sparkplug'];

export const startLockPath = (dir: string): string => join(dir, 'resident.starting');

/** For a cold call whose relay found no resident. Whatever fails here only leaves the next call cold too. */
export async function startResident(caller: Caller): Promise<void> {
  try {
    const dir = strutDir(caller.env);
    const marker = startLockPath(dir);
    const age = Date.now() - (statOf(marker)?.mtimeMs ?? 0);
    if (Math.abs(age) < START_MS || !isInstalled(dir)) return;
    if (!(await new Workspace(caller).currentProject()).policy.resident.enabled) return;
    if (statOf(marker)) rmSync(marker, { recursive: true });
    mkdirSync(marker); // fails for all but one of several callers

    const { startDetached } = await import('../../shared/processes.ts');
    startDetached([...V8_FLAGS, programPath('resident'), dir], { cwd: '/', env: {} });
  } catch {}
}
