import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lazy, remember } from '../base/lazy.ts';
import type { Verb } from '../policy/checks.ts';
import { loadPolicy, POLICY_NAMES } from '../policy/load.ts';
import type { Policy } from '../policy/policy.ts';
import type { Project } from '../project/project.ts';
import { type CheckCommand, findCommands } from './commands.ts';
import { Folders } from './folders.ts';
import { Snapshot } from './snapshot.ts';
import { inTemporaryFolder } from './temporary.ts';

/** A snapshot, and the commands that would check it. */
export interface Code {
  snapshot: Snapshot;
  folders(): Folders;
  commands(verb: Verb): Promise<CheckCommand[]>;
}

/** A branch that changes the policy is checked by its own: no run on it could match the one it replaces. */
async function policyFor(project: Project, snapshot: Snapshot): Promise<Policy> {
  const { commit } = snapshot;
  const worktree = project.checkout?.worktree;
  const name = POLICY_NAMES.find((it) => snapshot.files.has(it));
  if (!commit || !worktree || !name) return project.policy;
  const head = (await worktree.head()).commit;
  const fork = head && (await worktree.mergeBase(commit, [head]));
  const text = await snapshot.read(name);
  if (text === undefined || (fork && text === (await worktree.textAt(fork, name)))) return project.policy;
  return inTemporaryFolder(async (dir) => {
    writeFileSync(join(dir, name), text);
    const { policy, broken } = await loadPolicy(dir, project.workspace.caller.env);
    return broken ? project.policy : policy;
  });
}

export async function readCode(project: Project, commit?: string): Promise<Code> {
  const snapshot = await Snapshot.take(project, commit);
  const folders = lazy(() => new Folders(snapshot));
  const policy = lazy(() => policyFor(project, snapshot));
  const known = new Map<Verb, Promise<CheckCommand[]>>();
  const commands = (verb: Verb) => remember(known, verb, async () => findCommands(folders(), await policy(), verb));
  return { snapshot, folders, commands };
}
