import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Caller, strutDir } from '../base/caller.ts';
import { statOf } from '../base/files.ts';
import { runtimeRoot } from '../base/runtime.ts';
import { Workspace } from '../project/workspace.ts';

/** How long one start keeps others from trying, so that a resident that cannot run costs little. */
const START_MS = 5000;

export const startingPath = (dir: string): string => join(dir, 'resident.starting');

/** For a cold call whose relay found no resident. Whatever fails here only leaves the next call cold too. */
export async function startResident(caller: Caller): Promise<void> {
  try {
    const dir = strutDir(caller.env);
    const marker = startingPath(dir);
    const age = Date.now() - (statOf(marker)?.mtimeMs ?? 0);
    if (Math.abs(age) < START_MS || !statOf(join(dir, 'current'))) return;
    if (!(await new Workspace(caller).here()).policy.resident.enabled) return;
    if (statOf(marker)) rmSync(marker, { recursive: true });
    mkdirSync(marker); // fails for all but one of several callers

    const { spawn } = await import('node:child_process');
    // A small young generation keeps memory flat.
    const args = ['--max-semi-space-size=4', join(runtimeRoot(), 'dist', 'resident.js'), dir];
    const options = { cwd: '/', env: {}, detached: true, stdio: 'ignore', windowsHide: true } as const;
    spawn(process.execPath, args, options)
      .on('error', () => {})
      .unref();
  } catch {}
}
