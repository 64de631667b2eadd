import { resolve } from 'node:path';
import { strutArguments } from '../../src/effects/strut-commands.ts';
import type { CheckContext, Finding } from '../../src/engine/gate.ts';
import { defineGate, refuse } from '../../src/engine/gate.ts';
import { pathspecMatcher } from '../../src/project/repo/pathspec.ts';
import { relativePosixPath, statOf } from '../../src/shared/files.ts';
import { run } from '../../src/shared/problem.ts';
import { plural, sample } from '../../src/shared/text.ts';
import { describeHazard } from './hazards.ts';
import { checkOperations, DANGER_OPTIONS, type DangerOptions } from './operations/index.ts';
import {
  readPreexistingChanges,
  recordPreexistingChanges,
  remainingPreexistingChanges,
} from './preexisting-changes.ts';
import { describeProtectedRemoval } from './protected-paths.ts';

const NARROWER = 'delete only the files that you made, or ask the person to do it';

/** The usual safer way is a stash, which would still take the person's changes from where they left them. */
async function hazards({ event, effects, project }: CheckContext): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const effect of effects) {
    if (effect.kind !== 'hazard') continue;
    const theirs = effect.discards
      ? (await remainingPreexistingChanges(project, event.session)).filter(pathspecMatcher(effect.discards))
      : [];
    const leave = `leave ${sample(theirs)} alone, as that may be the person's work. To undo your own, name each file to \`strut restore\``;
    const { problem, next } = describeHazard(effect);
    findings.push(refuse(problem, theirs.length ? leave : next));
  }
  return findings;
}

function deletions({ effects, project }: CheckContext): Finding[] {
  const removed = effects.flatMap((effect) => {
    if (effect.kind === 'move') return [{ kind: 'delete' as const, path: effect.from }];
    return effect.kind === 'delete' ? [effect] : [];
  });
  const loss = describeProtectedRemoval(project.workspace, removed);
  return loss ? [refuse(`This would delete ${loss}.`, NARROWER)] : [];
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
function broadRestores({ event, effects, project }: CheckContext): Finding[] {
  const typed = event.tool?.actions.map((action) => ('command' in action ? action.command : '')).join('\n') ?? '';
  return effects.flatMap((effect) => {
    const [command, ...args] = (effect.kind === 'run' && strutArguments(effect.argv)) || [];
    const words = command === 'restore' ? args.filter((word) => !word.startsWith('-')) : [];
    const paths = words.map((word) => resolve(effect.path, word));
    // A word that the line does not spell out came from a glob, a variable or another command.
    if (words.some((word) => !typed.includes(word)) || paths.some((path) => statOf(path)?.isDirectory())) {
      const problem = "This throws away every uncommitted change that it covers, the person's too.";
      return [refuse(problem, 'name each file that you yourself changed')];
    }
    const earlier = words.length ? new Set(readPreexistingChanges(project, event.session)) : undefined;
    const theirs = paths.map((path) => relativePosixPath(project.root, path)).filter((path) => earlier?.has(path));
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
  probe: { description: 'a hard reset', stage: 'on main', call: { bash: 'git reset --hard' } },
  async check(context) {
    const found = [...(await hazards(context)), ...deletions(context), ...(await checkOperations(context))];
    if (found.length) return found;
    return [...broadRestores(context), ...(await lostCommits(context)), ...(await rewrittenHistory(context))];
  },
  async after({ event, project }) {
    if (event.startSource === 'startup' || event.startSource === 'clear')
      await recordPreexistingChanges(project, event.session);
  },
});
