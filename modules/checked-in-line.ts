// Lets `strut prove && gh pr create` and `strut verify test && git merge …` pass. The check's result is not known yet, but
// the shell goes on only if it passes.

import { type Effect, isFileEffect } from '../src/effects/effect.ts';
import { needsSuccessOf, type StrutCall, strutCallsIn } from '../src/effects/strut-commands.ts';
import { type GitStep, simulateEffects } from '../src/effects/timeline/timeline.ts';
import { checkoutAt } from '../src/engine/assumed-project.ts';
import type { GateContext } from '../src/engine/gate.ts';
import type { Project } from '../src/project/project.ts';
import { relativePosixPath } from '../src/shared/files.ts';
import { unhashedFileMatcher } from '../src/workflow/checks/unhashed-files.ts';

type Check = 'proof' | 'test' | 'e2e';

export async function loadVersion(project: Project, commit?: string) {
  return (await import('../src/workflow/checks/code-version.ts')).CodeVersion.load(project, commit);
}

/** The files in which a branch would differ from the code on disk, once a call has got as far as `step`. */
export async function leftOutOfCommits({ project, effects }: GateContext, step: GitStep, branch: string) {
  const [onDisk, atHead] = await Promise.all([loadVersion(project), loadVersion(project, 'HEAD')]);
  const differing = new Set(onDisk.pathsDifferingFrom(atHead));
  const isUnhashed = await unhashedFileMatcher(project);
  const { changes } = await simulateEffects(project, effects.slice(0, effects.indexOf(step.effect)));
  for (const { via, checkout, files } of changes) {
    if (via === 'commit' && (await checkout?.head())?.branch !== branch) continue;
    for (const { path, after, class: kind } of files) {
      const isCommitted = via === 'commit' && (await after()) === (await checkout?.read(path));
      if (isCommitted || isUnhashed(path) || (via === 'edit' && !kind)) differing.delete(path);
      else differing.add(path);
    }
  }
  return [...differing];
}

export const replaysCommits = (effect: Effect): boolean =>
  effect.kind === 'run' && effect.name === 'git' && effect.argv.some((word) => /^(cherry-pick|revert|am)$/.test(word));

/** It may change the code in a way that strut does not predict. */
function isUnpredictable(effect: Effect): boolean {
  if (effect.kind !== 'run')
    return ['merge', 'hazard'].includes(effect.kind) || ('stashes' in effect && !!effect.stashes);
  if (strutCallsIn([effect]).length)
    return ['restore', 'undo', 'workflow'].some((it) => strutCallsIn([effect], it).length);
  return effect.opaque || replaysCommits(effect) || (effect.name === 'git' && effect.argv.includes('stash'));
}

/** The calls that succeed only if that check passes. A proof counts as a run of the tests. */
function callsThatCheck(effects: readonly Effect[], check: Check): StrutCall[] {
  const lacks = (option: string) => (call: StrutCall) => !call.run.argv.some((word) => word.startsWith(option));
  const verifies = ({ operands }: StrutCall) => check !== 'proof' && (!operands.length || operands.includes(check));
  return [
    ...(check === 'e2e' ? [] : strutCallsIn(effects, 'prove').filter(lacks('--base'))),
    ...strutCallsIn(effects, 'verify').filter(lacks('--list')).filter(verifies),
  ];
}

/**
 * Whether `step` is reached only after the same line has passed a check on the very code of the branch `source`.
 * That code is its last commit, unless the gate `takesDisk`, the files as they stand.
 */
export async function isCheckedInLine(
  context: GateContext,
  step: GitStep,
  source: string,
  check: Check,
  takesDisk = false,
): Promise<boolean> {
  const { project, effects, allEffects } = context;
  const before = effects.slice(0, effects.indexOf(step.effect));
  const { run } = callsThatCheck(before, check).findLast((it) => needsSuccessOf(it.run, step.effect, allEffects)) ?? {};
  if (!run || !project.checkout || before.some(isUnpredictable)) return false;
  const checked = await checkoutAt(project.checkout, effects, run);
  if ((await checked.head()).branch !== source) return false;
  const { changes } = await simulateEffects(project, before.slice(before.indexOf(run)).filter(isFileEffect));
  const isUnhashed = await unhashedFileMatcher(project);
  if (changes.some(({ files }) => files.some((file) => file.class && !isUnhashed(file.path)))) return false;
  return takesDisk || !(await leftOutOfCommits(context, step, source)).length;
}

/** For a refusal of a line that holds the check itself, where the plain advice to run it would only puzzle. */
export const whyLineIsNotEnough = ({ effects }: GateContext, check: Check): string =>
  callsThatCheck(effects, check).length
    ? ' The check in this line counts only if `&&` makes the rest depend on it, it runs on that branch with everything committed, and no other command could change the code. Otherwise give it a command of its own.'
    : '';

/** Whether a line changes source only if one of these calls of strut has succeeded. */
export function changesSourceOnlyAfter({ project, effects, allEffects }: GateContext, calls: StrutCall[]): boolean {
  const isSource = ({ path }: Effect) => project.classOf(relativePosixPath(project.root, path), '#!') === 'source';
  const changes = effects.filter((it) => it.kind === 'commit' || (isFileEffect(it) && isSource(it)));
  return calls.some(({ run }) => changes.every((change) => needsSuccessOf(run, change, allEffects)));
}
