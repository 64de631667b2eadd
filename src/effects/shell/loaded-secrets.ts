// Loading `.env` shows nothing, unless the line goes on to print what it loaded.
import { isMeantForSecrets } from '../../secrets/key-files.ts';
import type { Stream } from '../call.ts';
import type { Line } from '../line.ts';
import type { Shell } from './shell.ts';

const credentialsIn = async (path: string) =>
  isMeantForSecrets(path) ? (await import('../../secrets/env-file.ts')).credentialsIn(path) : [];

/** Takes a credential's place, so that no effect holds the real one. */
const standIn = (name: string) => `‹${name}›`;

export async function loadSecrets(shell: Shell, path: string): Promise<void> {
  shell.export(Object.fromEntries((await credentialsIn(path)).map(([name]) => [name, standIn(name)])));
}

/** Counts a loaded file as shown if one of its credentials is among what the line prints. */
export async function revealPrinted(line: Line, printed: Stream): Promise<void> {
  for (const read of line.readsSince(0).filter(({ unseen }) => unseen)) {
    for (const [name, value] of await credentialsIn(read.path)) {
      const text = await printed();
      if (text?.includes(value) || text?.includes(standIn(name))) read.unseen = false;
    }
  }
}
