import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { put, scratchDir } from './scratch.ts';

/** A PATH whose git first runs `line`. */
export function pathWithGit(line: string): { PATH: string } {
  const bin = put(scratchDir(), { git: `#!/bin/sh\n${line}\nPATH='${process.env.PATH}' exec git "$@"\n` });
  chmodSync(join(bin, 'git'), 0o755);
  return { PATH: `${bin}:${process.env.PATH}` };
}
