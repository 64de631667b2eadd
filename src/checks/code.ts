import { lazy, remember } from '../base/lazy.ts';
import type { Verb } from '../policy/checks.ts';
import { POLICY_NAMES } from '../policy/load.ts';
import type { Policy } from '../policy/policy.ts';
import { policyOfCommit } from '../project/base-policy/review.ts';
import type { Project } from '../project/project.ts';
import { CodeVersion } from './code-version.ts';
import { type CheckCommand, findCommands } from './commands.ts';
import { Folders } from './folders.ts';

/** A version of the code, and the commands that would check it. */
export interface Code {
  version: CodeVersion;
  folders(): Folders;
  commands(verb: Verb): Promise<CheckCommand[]>;
}

/** A branch that changes the policy is checked by its own: no run on it could match the one it replaces. */
async function policyFor(project: Project, version: CodeVersion): Promise<Policy> {
  const { commit } = version;
  const worktree = project.checkout?.worktree;
  const name = POLICY_NAMES.find((it) => version.files.has(it));
  if (!commit || !worktree || !name) return project.policy;
  const head = (await worktree.head()).commit;
  const fork = head && (await worktree.mergeBase(commit, [head]));
  const text = await version.read(name);
  if (text === undefined || (fork && text === (await worktree.textAt(fork, name)))) return project.policy;
  return (await policyOfCommit(project, commit)) ?? project.policy;
}

export async function readCode(project: Project, commit?: string): Promise<Code> {
  const version = await CodeVersion.take(project, commit);
  const folders = lazy(() => new Folders(version));
  const policy = lazy(() => policyFor(project, version));
  const known = new Map<Verb, Promise<CheckCommand[]>>();
  const commands = (verb: Verb) => remember(known, verb, async () => findCommands(folders(), await policy(), verb));
  return { version, folders, commands };
}
