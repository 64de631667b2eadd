import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, sep } from 'node:path';
import type { Env } from '../base/caller.ts';
import { BadInput } from '../base/errors.ts';
import { loadPolicy, POLICY_NAMES } from '../policy/load.ts';
import { MODULES_FOLDER } from '../policy/module-folder.ts';
import type { Policy } from '../policy/policy.ts';
import { readBatch } from '../repo/git-output.ts';
import type { Worktree } from '../repo/worktree.ts';

/** The policy that a commit holds, read from a copy by the loader that reads any other. */
export async function policyAt({ git }: Worktree, commit: string, label: string, env: Env): Promise<Policy> {
  const input = POLICY_NAMES.map((name) => `${commit}:${name}\n`).join('');
  const [output, modules] = await Promise.all([
    git.bytes(['cat-file', '--batch', '--follow-symlinks'], { input }),
    git.fields(['ls-tree', '-z', '--name-only', commit, '--', `${MODULES_FOLDER}/`]),
  ]);
  const dir = mkdtempSync(join(env.TMPDIR || tmpdir(), 'strut-ci-'));
  try {
    for (const [at, bytes] of readBatch(output).entries()) {
      const name = POLICY_NAMES[at];
      if (bytes && name) writeFileSync(join(dir, name), bytes);
    }
    // A policy may name a module, so its name has to be there. Its code does not.
    for (const path of modules) mkdirSync(join(dir, MODULES_FOLDER, basename(path)), { recursive: true });
    const { policy, broken } = await loadPolicy(dir, env);
    if (!broken) return policy;
    throw new BadInput(
      `${broken.cause.replaceAll(dir + sep, `${label}:`)}\nThe base's policy is the one that counts. Next: mend it on ${label}`,
    );
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
