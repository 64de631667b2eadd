// What an install does besides, when it runs from the package that npm installed.
import { join } from 'node:path';
import { errorCode } from '../../shared/errors.ts';
import { runtimeRoot } from '../../shared/runtime.ts';
import { shellJoin } from '../../shared/text.ts';
import { compileChunks } from './code-cache.ts';
import type { InstallLayout } from './layout.ts';

export function compilePackage(): void {
  try {
    compileChunks(runtimeRoot());
  } catch (error) {
    // The package may be root's. Its own `strut` then starts more slowly, and the runtime still gets its caches.
    if (!errorCode(error)) throw error;
  }
}

/** What the person should know about the package. */
export function npmInstallNotes({ bin, userBin }: InstallLayout, hasAddon: boolean): string[] {
  const removal = `npm does not upgrade or remove this copy: \`strut install\` and \`${shellJoin(join(bin, 'strut'), 'uninstall')}\` do.`;
  const readOnly = `${runtimeRoot()} is read-only, so the \`strut\` there has no SQLite addon. Put ${userBin} first on PATH.`;
  return hasAddon ? [removal] : [removal, readOnly];
}
