import { resolve } from 'node:path';
import { strutArguments } from '../../src/effects/strut-commands.ts';
import type { CheckContext, Finding } from '../../src/engine/gate.ts';
import { defineGate, refuse } from '../../src/engine/gate.ts';
import { relativePosixPath, statOf } from '../../src/shared/files.ts';
import { run } from '../../src/shared/problem.ts';
import { plural, sample } from '../../src/shared/text.ts';
import { checkLostKeys } from './lost-keys.ts';
import { checkLostWork, typedText } from './lost-work.ts';
import { checkOperations, DANGER_OPTIONS, type DangerOptions } from './operations/index.ts';
import { placesFor } from './places.ts';
import { preexistingMatcher, recordPreexistingChanges } from './preexisting-changes.ts';
import { describeProtectedRemoval } from './protected-paths.ts';

const NARROWER = 'delete only the files that you made, or ask the person to do it';

function deletions({ effects, project }: CheckContext): Finding[] {
  const removed = effects.flatMap((effect) => {
    if (effect.kind === 'move') return [{ kind: 'delete' as const, path: effect.from }];
    return effect.kind === 'delete' ? [effect] : [];
  });
  const loss = describeProtectedRemoval(project.workspace, removed);
  return loss ? [refuse(`This would delete ${loss}.`, NARROWER)] : [];
}

async function lostFiles(context: CheckContext): Promise<Finding[]> {
  const { workspace, root } = context.project;
  const losses = await context.losses();
  // What lies in the temp folder is there to be thrown away.
  const judged =
    losses.length && placesFor(workspace).isScratch(root) ? { ...context, losses: async () => [] } : context;
  return [...(await checkLostWork(judged)), ...(await checkLostKeys(judged))];
}

async function lostCommits({ gitSteps }: CheckContext): Promise<Finding[]> {
  const findings: Finding[] = [];
  const merged = new Set<string | undefined>();
  for (const { effect, checkout } of await gitSteps()) {
    if (effect.kind === 'merge') merged.add(effect.revision);
    if (effect.kind !== 'delete-branch' || merged.has(effect.branch)) continue;
    const count = await checkout.worktree.commitsOnlyOn(effect.branch);
    if (!count) continue;
    const problem = `Branch ${effect.branch} has ${plural(count, 'commit')} that no remote and no other branch has.`;
    const archive = run('git', 'branch', '-m', effect.branch, `archive/${effect.branch}`);
    findings.push(refuse(problem, `${archive} to set it aside, or push it first`));
  }
  return findings;
}

async function rewrittenHistory({ pushes }: CheckContext): Promise<Finding[]> {
  const hit = (await pushes())
    .flatMap(({ forceWithLease, updates }) => (forceWithLease ? updates : []))
    .find(({ updatesProtectedBranch }) => updatesProtectedBranch);
  if (!hit) return [];
  return [refuse(`This would rewrite the history of ${hit.branch}, which is protected.`, 'push a work branch instead')];
}

/** `strut restore` is for single files that the agent knows it changed. Anything wider is `git checkout .` by another name. */
function broadRestores(context: CheckContext): Finding[] {
  const { event, effects, project } = context;
  return effects.flatMap((effect) => {
    const [command, ...args] = (effect.kind === 'run' && strutArguments(effect.argv)) || [];
    const words = command === 'restore' ? args.filter((word) => !word.startsWith('-')) : [];
    const paths = words.map((word) => resolve(effect.path, word));
    // A word that the line does not spell out came from a glob, a variable or another command.
    if (words.some((word) => !typedText(context).includes(word)) || paths.some((path) => statOf(path)?.isDirectory())) {
      const problem = "This throws away every uncommitted change that it covers, the person's too.";
      return [refuse(problem, 'name each file that you yourself changed')];
    }
    if (!words.length) return [];
    const theirs = paths
      .map((path) => relativePosixPath(project.root, path))
      .filter(preexistingMatcher(project, event.session));
    if (!theirs.length) return [];
    const problem = `This takes back changes to ${sample(theirs)} that were there before this session began.`;
    if (theirs.length > 1)
      return [refuse(problem, 'the person allows this call, or the files stay as they are', { ask: true })];
    return [refuse(problem, 'tell the person where its copy is saved', { warn: true })];
  });
}

export default defineGate<DangerOptions>({
  id: 'danger',
  description: 'No command destroys work or skips a safeguard.',
  on: ['SessionStart', 'PreToolUse'],
  guard: true,
  ci: false,
  options: DANGER_OPTIONS,
  probe: { description: 'a force push', stage: 'new branch', call: { bash: 'git push --force' } },
  async check(context) {
    const tooMuch = deletions(context);
    if (tooMuch.length) return tooMuch;
    const found = [...(await lostFiles(context)), ...(await checkOperations(context))];
    if (found.some(({ ask }) => !ask)) return found;
    return [...found, ...broadRestores(context), ...(await lostCommits(context)), ...(await rewrittenHistory(context))];
  },
  async after({ event: { name, session }, effects, project }) {
    if (session && (name === 'SessionStart' || effects.some(({ kind }) => kind !== 'read')))
      await recordPreexistingChanges(project, session);
  },
});
