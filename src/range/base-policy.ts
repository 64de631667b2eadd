import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import type { Env } from '../base/caller.ts';
import { BadInput } from '../base/errors.ts';
import { type ProjectContent, projectContent } from '../policy/content.ts';
import { loadPolicy, POLICY_NAMES } from '../policy/load.ts';
import { MODULES_FOLDER } from '../policy/module-folder.ts';
import type { Policy } from '../policy/policy.ts';
import { readBatch } from '../repo/git/git-output.ts';
import type { Worktree } from '../repo/worktree.ts';

/** The policy and the modules that a commit holds, read from a copy by the loaders that read any other. */
export async function policyAt(
  { git }: Worktree,
  commit: string,
  label: string,
  env: Env,
): Promise<{ policy: Policy; content: ProjectContent }> {
  const modules = await git.fields(['ls-tree', '-rz', '--name-only', commit, '--', `${MODULES_FOLDER}/`]);
  const names = [...POLICY_NAMES, ...modules.filter((path) => !/\n|(^|[/\\])\.\.[/\\]/.test(path))];
  const input = names.map((name) => `${commit}:${name}\n`).join('');
  const output = await git.bytes(['cat-file', '--batch', '--follow-symlinks'], { input });
  const dir = mkdtempSync(join(env.TMPDIR || tmpdir(), 'strut-ci-'));
  try {
    for (const [at, bytes] of readBatch(output).entries()) {
      const name = names[at];
      if (!bytes || !name) continue;
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), bytes);
    }
    const { policy, broken } = await loadPolicy(dir, env);
    if (!broken) return { policy, content: projectContent(dir) };
    throw new BadInput(
      `${broken.cause.replaceAll(dir + sep, `${label}:`)}\nThe base's policy is the one that counts. Next: mend it on ${label}`,
    );
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
