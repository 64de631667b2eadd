// Loading `.env` shows nothing, unless the line goes on to print what it loaded.
import { isSecretsFileName } from '../../shared/secrets/key-files.ts';
import type { CommandAnalysis } from '../command-analysis.ts';
import type { LazyText } from '../program-call.ts';
import type { Shell } from './shell.ts';

const credentialsIn = async (path: string) =>
  isSecretsFileName(path) ? (await import('../../shared/secrets/env-file.ts')).readEnvCredentials(path) : [];

/** Takes a credential's place, so that no effect holds the real one. */
const standIn = (name: string) => `‹${name}›`;

export async function exportSecretPlaceholders(shell: Shell, path: string): Promise<void> {
  shell.export(Object.fromEntries((await credentialsIn(path)).map(([name]) => [name, standIn(name)])));
}

/** Counts a loaded file as shown if one of its credentials is among what the line prints. */
export async function markPrintedSecretsSeen(line: CommandAnalysis, printed: LazyText): Promise<void> {
  for (const read of line.readsSince(0).filter(({ unseen }) => unseen)) {
    for (const [name, value] of await credentialsIn(read.path)) {
      const text = await printed();
      if (text?.includes(value) || text?.includes(standIn(name))) read.unseen = false;
    }
  }
}
