import { DiskCache } from '../../shared/disk-cache.ts';
import { readText, statOf } from '../../shared/files.ts';
import type { PolicyFile } from './policy.ts';

const MAX_KEPT_BYTES = 64 << 10;

/** The rules and modules from outside a file, which its `gates` may name. */
export interface CustomGateIds {
  rules: string[];
  modules: string[];
}

/** A policy may hold a key in a check's command or an endpoint, and no secret is copied. */
const isClean = async (text = ''): Promise<boolean> =>
  !(await (await import('../../shared/secrets/scan.ts')).findSecrets(text)).length;

/** Reads and validates one policy file. Loading the YAML parser and the validator would be most of a cold call. */
export async function readPolicyFile(
  path: string,
  strutDir: string,
  ownIds: CustomGateIds = { rules: [], modules: [] },
): Promise<PolicyFile> {
  const text = (statOf(path)?.size ?? 0) <= MAX_KEPT_BYTES ? readText(path) : undefined;
  const kept =
    text === undefined ? undefined : new DiskCache<PolicyFile>(strutDir, path, JSON.stringify(ownIds) + text);
  const known = kept?.read();
  if (known) return known;

  const policy = (await import('./parse-file.ts')).parsePolicyFile(path, ownIds);
  if (text === readText(path)) await kept?.write(policy, () => isClean(text));
  return policy;
}

/** The same for text from a commit or a call, which may name modules that are not here. Undefined if it is invalid. */
export async function parsePolicyTextCached(text: string, strutDir: string): Promise<PolicyFile | undefined> {
  const kept = new DiskCache<PolicyFile>(strutDir, text, text);
  const known = kept.read();
  if (known) return known;

  const policy = await (await import('./parse-file.ts')).parsePolicyText(text);
  if (policy && text.length <= MAX_KEPT_BYTES) await kept.write(policy, () => isClean(text));
  return policy;
}
