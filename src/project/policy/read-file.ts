// Parsed policies are cached on disk: loading the YAML parser and the validator would be most of a hook's start-up time.
import { DiskCache, hasNoSecret } from '../../shared/disk-cache.ts';
import { readText, statOf } from '../../shared/files.ts';
import type { CustomGateIds } from './parse-file.ts';
import type { PolicyFile } from './policy.ts';

const MAX_CACHED_BYTES = 64 << 10;

/** Reads and validates one policy file. Throws `InvalidFile`. */
export async function readPolicyFile(
  path: string,
  strutDir: string,
  customIds: CustomGateIds = { rules: [], modules: [] },
): Promise<PolicyFile> {
  const text = (statOf(path)?.size ?? 0) <= MAX_CACHED_BYTES ? readText(path) : undefined;
  const cache = text === undefined ? text : new DiskCache<PolicyFile>(strutDir, path, JSON.stringify(customIds) + text);
  const cached = cache?.read();
  if (cached) return cached;

  const policy = (await import('./parse-file.ts')).parsePolicyFile(path, customIds);
  if (text === readText(path)) await cache?.write(policy, () => hasNoSecret(text));
  return policy;
}

/** Parses a policy from a commit or a tool call, which may name modules that are not here. Undefined if it is invalid. */
export async function parsePolicyTextCached(text: string, strutDir: string): Promise<PolicyFile | undefined> {
  const cache = new DiskCache<PolicyFile>(strutDir, text, text);
  const cached = cache.read();
  if (cached) return cached;

  const policy = (await import('./parse-file.ts')).parsePolicyText(text);
  if (policy && text.length <= MAX_CACHED_BYTES) await cache.write(policy, () => hasNoSecret(text));
  return policy;
}
