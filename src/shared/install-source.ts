// How strut was installed, which decides what a person is told to do to repair it.
import { basename, dirname, join } from 'node:path';
import { readText, statOf } from './files.ts';
import { runtimeRoot } from './runtime.ts';

export type InstallSource = 'clone' | 'npm' | 'plugin';

/** One line in strut's folder, left by the last install. Shell scripts read it too. */
export const reinstallAdvicePath = (dir: string): string => join(dir, 'reinstall');

export function reinstallAdviceFor(source: InstallSource, dir: string): string {
  if (source === 'clone') return 'run `bash install.sh` in a clone of strut';
  if (source === 'plugin') return `delete ${join(dir, 'plugin-version')}, then start a new session`;
  return "run `strut install` (if npm no longer has strut, first `npm install -g` strut's tarball or git URL)";
}

/** Judges by where the running code is. Undefined if that is the copy that an install made in strut's folder. */
export function detectInstallSource(): Exclude<InstallSource, 'plugin'> | undefined {
  const parent = basename(dirname(runtimeRoot()));
  if (parent === 'node_modules') return 'npm';
  return parent === 'runtime' && !statOf(join(runtimeRoot(), 'install.sh')) ? undefined : 'clone';
}

/** What follows "Next:" when strut's own files need repair. `dir` is strut's folder, by default the one that is running. */
export function reinstallAdvice(dir = detectInstallSource() ? undefined : dirname(dirname(runtimeRoot()))): string {
  const recorded = dir && readText(reinstallAdvicePath(dir))?.trim();
  return recorded || reinstallAdviceFor(detectInstallSource() ?? 'clone', '');
}
