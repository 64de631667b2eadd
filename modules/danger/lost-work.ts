// Judges a call that deletes or discards by the uncommitted work that it would lose.
import { join, posix } from 'node:path';
import type { Effect, HazardEffect } from '../../src/effects/effect.ts';
import { type Loss, MAX_LOSSES } from '../../src/effects/timeline/losses.ts';
import { type CheckContext, type Finding, refuse } from '../../src/engine/gate.ts';
import { looksLikeBuildOutput } from '../../src/project/repo/build-output.ts';
import { lstatFile } from '../../src/project/repo/file-state.ts';
import type { Worktree } from '../../src/project/repo/worktree.ts';
import { worktreeRoots } from '../../src/project/repo/worktree-roots.ts';
import { MAX_MOMENT_BYTES } from '../../src/project/undo/store.ts';
import { isWithin } from '../../src/shared/files.ts';
import { getOrCompute } from '../../src/shared/lazy.ts';
import { plural, sample } from '../../src/shared/text.ts';
import { describeHazard } from './hazards.ts';
import { preexistingMatcher } from './preexisting-changes.ts';

const ask = (problem: string, otherwise: string) =>
  refuse(problem, `the person allows this call. Otherwise ${otherwise}`, { ask: true });
const pathsOf = (losses: Loss[]) => losses.map(({ path }) => path);

export const typedText = ({ event }: CheckContext): string =>
  event.tool?.actions
    .map((action) => ('command' in action ? action.command : 'path' in action ? action.path : ''))
    .join('\n') ?? '';

/** The call spells this very file out, so the agent has chosen it. A folder, a glob or a pipe takes whatever is there. */
function isNamed(context: CheckContext, typed: string, { path, by }: Loss): boolean {
  const isExact = by.kind === 'hazard' ? by.discards?.includes(path) : by.path === join(context.project.root, path);
  return isExact === true && typed.includes(posix.basename(path));
}

/** For each effect, the program that has it. */
function programsOf(effects: readonly Effect[]): Map<Effect, string> {
  let line = '';
  return new Map(
    effects.map((effect) => {
      if (effect.kind === 'run') line = [effect.name, ...effect.argv.slice(1, 4)].join(' ');
      return [effect, line];
    }),
  );
}

async function removedWorktrees(context: CheckContext, losses: Loss[]): Promise<Finding[]> {
  const { project, effects } = context;
  const worktree = project.checkout?.worktree;
  const removals = effects.filter(
    (it) =>
      (it.kind === 'delete' && it.recursive) ||
      (it.kind === 'hazard' && it.hazard.name === 'remove-worktree' && it.discards),
  );
  if (!worktree || !removals.length) return [];
  const findings: Finding[] = [];
  const linked = worktreeRoots(worktree.commonDir).flatMap((root) => project.workspace.worktreeAt(root) ?? []);
  for (const other of linked.filter(({ gitDir, commonDir }) => gitDir !== commonDir)) {
    const by = removals.find(({ kind, path }) =>
      kind === 'hazard' ? path === other.root : isWithin(path, other.root),
    );
    if (!by) continue;
    const written = context.allEffects.filter(({ kind, path }) => kind === 'write' && isWithin(other.root, path));
    const changes =
      other === worktree
        ? pathsOf(losses.filter(({ state }) => state !== 'ignored'))
        : (await other.status()).map(({ path }) => path);
    const held = [...new Set([...changes, ...written.map(({ path }) => posix.relative(other.root, path))])];
    const commits = by.kind === 'hazard' && by.dropsCommits ? await commitsOnlyIn(other) : 0;
    const what = [
      held.length > 0 && `uncommitted changes to ${sample(held)}`,
      commits > 0 && `${plural(commits, 'commit')} that no other branch has`,
    ];
    if (what.some(Boolean))
      findings.push(
        ask(
          `This removes the worktree ${other.root}, with ${what.filter(Boolean).join(' and ')}.`,
          'keep it, or commit and push its work first',
        ),
      );
  }
  return findings;
}

async function commitsOnlyIn(worktree: Worktree): Promise<number> {
  const { branch } = await worktree.head();
  return branch ? worktree.commitsOnlyOn(branch) : 0;
}

/** A pass promises that `strut undo` can bring the files back. */
function tooMuchToSave({ project }: CheckContext, losses: Loss[]): Finding[] {
  const lost = losses.filter(({ state, path }) => state !== 'ignored' && !looksLikeBuildOutput(path));
  const isTooMany = lost.length > MAX_LOSSES;
  if (
    !isTooMany &&
    lost.reduce((sum, { path }) => sum + (lstatFile(project.root, path)?.size ?? 0), 0) <= MAX_MOMENT_BYTES
  )
    return [];
  const limit = isTooMany ? `${MAX_LOSSES.toLocaleString('en')} files` : `${MAX_MOMENT_BYTES >> 20} MiB`;
  const problem = `git has no copy of ${sample(pathsOf(lost))}, and \`strut undo\` cannot save over ${limit}.`;
  return [ask(problem, 'leave that, or move it out of the way')];
}

/** Without the person's files, a discard passes if it loses nothing, or only files that it names. */
function checkHazard(effect: HazardEffect, unnamed: Loss[]): Finding[] {
  const { discards, dropsCommits, hazard } = effect;
  const isJudgedElsewhere = hazard.name === 'remove-worktree' || hazard.name === 'forced-removal';
  if (discards && (isJudgedElsewhere || (!unnamed.length && !dropsCommits))) return [];
  const { problem, next } = describeHazard(effect, discards && pathsOf(unnamed));
  return [refuse(problem, next)];
}

export async function checkLostWork(context: CheckContext): Promise<Finding[]> {
  const { event, project, effects } = context;
  const losses = await context.losses();
  const hazards = effects.filter((effect) => effect.kind === 'hazard');
  const worktrees = await removedWorktrees(context, losses);
  if (worktrees.length) return worktrees;
  const work = losses.filter(
    ({ state, path }) => state === 'edited' || (state === 'untracked' && !looksLikeBuildOutput(path)),
  );
  if (!work.length) return [...hazards.flatMap((effect) => checkHazard(effect, [])), ...tooMuchToSave(context, losses)];

  const typed = typedText(context);
  const programs = programsOf(context.allEffects);
  const [wasThere, excluded] = [preexistingMatcher(project, event.session), await project.checkout?.excludedFiles()];
  const theirs = work.filter((loss) => {
    const { path, listedAs = path, by, state } = loss;
    const program = programs.get(by) ?? '';
    if (by.kind === 'hazard') return wasThere(listedAs) || excluded?.has(path);
    // A move out of the project shows as a delete.
    if (by.kind !== 'delete' || program.startsWith('mv ') || !wasThere(listedAs)) return false;
    return !isNamed(context, typed, loss) || (state === 'edited' && /^rm .*(?<= )(-\w*f|--force)/.test(program));
  });
  const unnamed = new Map<Effect, Loss[]>();
  const theirSet = new Set(theirs);
  for (const loss of work)
    if (!theirSet.has(loss) && !isNamed(context, typed, loss)) getOrCompute(unnamed, loss.by, () => []).push(loss);
  const findings = hazards.flatMap((effect) =>
    // The usual safer way is a stash, which would take the person's changes too.
    theirs.some(({ by }) => by === effect) ? [] : checkHazard(effect, unnamed.get(effect) ?? []),
  );
  if (!theirs.length) return [...findings, ...tooMuchToSave(context, losses)];
  const problem = `This throws away ${sample(pathsOf(theirs))}, which had uncommitted work before this session began.`;
  const own = "leave that alone, as it may be the person's work, and name each file that you yourself changed";
  return [
    ...findings,
    theirs.some(({ path }) => excluded?.has(path)) ? refuse(problem, own) : ask(problem, own),
    ...tooMuchToSave(context, losses),
  ];
}
