import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../base/files.ts';

/** Makes strut's own folder: private, and ignored by git for those who keep `~/.claude` in a repository. */
export function ensureStrutDir(dir: string): void {
  const ignore = join(dir, '.gitignore');
  if (statOf(ignore)?.size) return;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  chmodSync(dir, 0o700);
  writeFileSync(ignore, '*\n');
}
