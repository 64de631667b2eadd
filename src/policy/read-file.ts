import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText, statOf } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { runtimeRoot } from '../base/runtime.ts';
import type { PolicyFile } from './policy.ts';

const MAX_KEPT_BYTES = 64 << 10;

/**
 * Reads and validates one policy file. Loading the YAML parser and the validator would be most of a cold call, so the
 * result is kept in strut's folder, and used while the file's text and the runtime are the same.
 */
export async function readPolicyFile(
  path: string,
  strutDir: string,
  ownIds: readonly string[] = [],
): Promise<PolicyFile> {
  const keptFile = join(strutDir, 'parsed', `${sha256(path)}.json`);
  const digestNow = () => sha256(`${runtimeRoot()}\n${ownIds}\n${readText(path)}`);
  const digest = (statOf(path)?.size ?? 0) <= MAX_KEPT_BYTES ? digestNow() : undefined;
  try {
    const kept = JSON.parse(readText(keptFile) ?? '{}');
    if (digest && kept.digest === digest) return kept.policy;
  } catch {
    // Half written, so it is made again.
  }

  const policy = (await import('./parse-file.ts')).parsePolicyFile(path, ownIds);
  try {
    if (digest !== digestNow() || !statOf(join(strutDir, 'current'))) return policy;
    mkdirSync(join(strutDir, 'parsed'), { recursive: true });
    // A policy may hold a key in a check's command or an endpoint, and no secret is copied.
    if (!(await (await import('../secrets/scan.ts')).findSecrets(readText(path) ?? '')).length) {
      writeFileSync(keptFile, JSON.stringify({ digest, policy }), { mode: 0o600 });
    }
  } catch {
    // Then the next call parses it too.
  }
  return policy;
}
