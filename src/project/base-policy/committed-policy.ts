import { POLICY_FILE_NAMES } from '../policy/load.ts';
import { mergePolicy, type Policy } from '../policy/policy.ts';
import { parsePolicyTextCached } from '../policy/read-file.ts';
import { parseCatFileBatch } from '../repo/git/git-output.ts';
import type { Worktree } from '../repo/worktree.ts';

/** The text of each commit's policy file, from one git process. A link within the repository is followed. */
export function policyTextsAt(worktree: Worktree, commits: string[]): Promise<(string | undefined)[]> {
  return worktree.cached(`policies ${commits}`, async () => {
    const input = commits.flatMap((commit) => POLICY_FILE_NAMES.map((name) => `${commit}:${name}\n`)).join('');
    const output = await worktree.git.bytes(['cat-file', '--batch', '--follow-symlinks'], { input });
    const blobs = parseCatFileBatch(output);
    return commits.map(() => blobs.splice(0, POLICY_FILE_NAMES.length).find(Boolean)?.toString());
  });
}

/** Merges a policy's text onto the global policy. Undefined if the text is not a valid policy. */
export async function policyFromText(
  text: string | undefined,
  global: Policy,
  strutDir: string,
): Promise<Policy | undefined> {
  if (text === undefined) return global;
  const file = await parsePolicyTextCached(text, strutDir);
  return file && mergePolicy(global, file);
}
