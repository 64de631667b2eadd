import { effectivePolicyAtCommit } from '../../project/base-policy/compare-with-base.ts';
import type { CheckKind } from '../../project/policy/checks-schema.ts';
import { POLICY_FILE_NAMES } from '../../project/policy/load.ts';
import type { Policy } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { getOrCompute, lazy } from '../../shared/lazy.ts';
import { CodeVersion } from './code-version.ts';
import { type CheckCommand, findCheckCommands } from './find-commands.ts';
import { FolderIndex } from './folder-index.ts';

/** A version of the code, and the commands that would check it. */
export type CheckableCode = Awaited<ReturnType<typeof loadCheckableCode>>;

/** A commit whose branch changes the policy file is checked by that policy, as its recorded runs were. */
async function policyFor(project: Project, version: CodeVersion, ownPolicy = false): Promise<Policy> {
  const { commit } = version;
  const worktree = project.checkout?.worktree;
  if (commit && ownPolicy) return (await effectivePolicyAtCommit(project, commit)) ?? project.policy;
  const name = POLICY_FILE_NAMES.find((it) => version.files.has(it));
  if (!commit || !worktree || !name) return project.policy;
  const head = (await worktree.head()).commit;
  const fork = head && (await worktree.mergeBase(commit, [head]));
  const text = await version.read(name);
  if (text === undefined || (fork && text === (await worktree.textAt(fork, name)))) return project.policy;
  return (await effectivePolicyAtCommit(project, commit)) ?? project.policy;
}

/** Loads the code at `commit`, or without one the code on disk. With `ownPolicy`, the commit's policy always gives its commands. */
export async function loadCheckableCode(project: Project, commit?: string, options: { ownPolicy?: boolean } = {}) {
  const version = await CodeVersion.load(project, commit);
  const folders = lazy(() => new FolderIndex(version));
  const policy = lazy(() => policyFor(project, version, options.ownPolicy));
  const commandsByVerb = new Map<CheckKind, Promise<CheckCommand[]>>();
  const commands = (verb: CheckKind) =>
    getOrCompute(commandsByVerb, verb, async () => findCheckCommands(folders(), await policy(), verb));
  return { version, folders, commands };
}
