import { dirname, join } from 'node:path';

/** Set by the build: the folder that holds the bundle. */
declare const BUNDLE_DIR: string | undefined;

/** The folder that holds `dist/` and `workflows/`: an install's copy, or the checkout when run from source. */
export const runtimeRoot = (): string =>
  typeof BUNDLE_DIR === 'string' ? dirname(BUNDLE_DIR) : join(import.meta.dirname, '..', '..');

/** The path of a bundled program. Each is built from the file of that name in `src/bin/`. */
export const programPath = (name: 'fleet' | 'module-host' | 'resident' | 'strut'): string =>
  join(runtimeRoot(), 'dist', `${name}.js`);
