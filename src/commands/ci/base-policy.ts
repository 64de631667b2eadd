import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { loadPolicy, POLICY_FILE_NAMES } from '../../project/policy/load.ts';
import { MODULES_FOLDER } from '../../project/policy/module-folder.ts';
import { readTrustContent } from '../../project/policy/trust-content.ts';
import { parseCatFileBatch } from '../../project/repo/git/git-output.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import type { Env } from '../../shared/caller.ts';
import { BadInput } from '../../shared/errors.ts';

/** The policy and the modules that a commit holds, written to a temporary folder so that the usual loaders can read them. */
export async function loadPolicyAtCommit({ git }: Worktree, commit: string, label: string, env: Env) {
  const modules = await git.fields(['ls-tree', '-rz', '--name-only', commit, '--', `${MODULES_FOLDER}/`]);
  const names = [...POLICY_FILE_NAMES, ...modules.filter((path) => !/\n|(^|[/\\])\.\.[/\\]/.test(path))];
  const input = names.map((name) => `${commit}:${name}\n`).join('');
  const output = await git.bytes(['cat-file', '--batch', '--follow-symlinks'], { input });
  const dir = mkdtempSync(join(env.TMPDIR || tmpdir(), 'strut-ci-'));
  try {
    for (const [at, bytes] of parseCatFileBatch(output).entries()) {
      const name = names[at];
      if (!bytes || !name) continue;
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), bytes);
    }
    const { policy, broken } = await loadPolicy(dir, env);
    if (!broken) return { policy, content: readTrustContent(dir) };
    throw new BadInput(
      `${broken.cause.replaceAll(dir + sep, `${label}:`)}\nThe base's policy is the one that counts. Next: fix it on ${label}`,
    );
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
