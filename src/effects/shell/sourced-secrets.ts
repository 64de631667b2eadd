// Sourcing `.env` shows the agent nothing, unless the command line goes on to print a value from it.
import { isSecretsFileName } from '../../shared/secrets/key-files.ts';
import type { CommandAnalysis } from '../command-analysis.ts';
import type { LazyText } from '../program-call.ts';
import { valueOrigins } from './origins.ts';
import type { Shell } from './shell.ts';

const credentialsIn = async (path: string) =>
  isSecretsFileName(path) ? (await import('../../shared/secrets/env-file.ts')).readEnvCredentials(path) : [];

/** Used instead of a credential's value, so that no effect contains the real one. */
const placeholderFor = (name: string) => `‹${name}›`;

export async function exportSecretPlaceholders(shell: Shell, path: string): Promise<void> {
  for (const [name] of await credentialsIn(path)) {
    const template = placeholderFor(name);
    shell.export({ [name]: template });
    valueOrigins.set(shell.get(name) ?? [], { template, sources: [{ kind: 'variable', name }] });
  }
}

/** Marks a read of a secrets file as shown to the agent if the command's output contains one of its credentials. */
export async function markPrintedSecretsSeen(analysis: CommandAnalysis, printed: LazyText): Promise<void> {
  for (const read of analysis.readsSince(0).filter(({ unseen }) => unseen)) {
    for (const [name, value] of await credentialsIn(read.path)) {
      const text = await printed();
      if (text?.includes(value) || text?.includes(placeholderFor(name))) read.unseen = false;
    }
  }
}
