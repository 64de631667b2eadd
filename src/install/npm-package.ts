// What an install does besides, when it runs from the package that npm installed.
import { join } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { runtimeRoot } from '../base/runtime.ts';
import { commandLine } from '../base/text.ts';
import { compileChunks } from './code-cache.ts';
import type { Layout } from './layout.ts';

export function compilePackage(): void {
  try {
    compileChunks(runtimeRoot());
  } catch (error) {
    // The package may be root's. Its own `strut` then starts more slowly, and the runtime still gets its caches.
    if (!codeOf(error)) throw error;
  }
}

/** What the person should know about the package. */
export function packageNotes({ bin, userBin }: Layout, hasAddon: boolean): string[] {
  const removal = `npm does not upgrade or remove this copy: \`strut install\` and \`${commandLine(join(bin, 'strut'), 'uninstall')}\` do.`;
  const readOnly = `${runtimeRoot()} is read-only, so the \`strut\` there has no SQLite addon. Put ${userBin} first on PATH.`;
  return hasAddon ? [removal] : [removal, readOnly];
}
