// CI takes some trailers as a person's word, so an agent may commit or push one only if a person really gave it.

import type { Finding, GateContext } from '../../src/engine/gate.ts';
import { refuse } from '../../src/engine/gate.ts';
import type { Project } from '../../src/project/project.ts';
import { grantedNoTestReason, noTestCarrier } from '../../src/project/repo/no-test.ts';
import {
  ACCEPTED_TEST_TRAILER,
  formatTrailer,
  NO_TEST_BRANCH_TRAILER,
  NO_TEST_TRAILER,
  strutTrailersOf,
} from '../../src/project/repo/trailers.ts';
import { run } from '../../src/shared/problem.ts';
import { sample, splitLines } from '../../src/shared/text.ts';
import { CheckRunStore } from '../../src/workflow/checks/check-run-store.ts';

interface HumanOnlyTrailer {
  key: string;
  /** The command that asks the person for it. */
  command: string;
  /** What people have granted on this machine. `branch` is from `CheckRunStore.branchKey`. */
  granted(project: Project): { value: string; branch: string; commit?: string }[];
}

const HUMAN_ONLY_TRAILERS: HumanOnlyTrailer[] = [
  {
    key: ACCEPTED_TEST_TRAILER,
    command: 'strut accept TEST',
    granted: ({ grants }) => grants.acceptedTests().map(({ test, ...where }) => ({ value: test, ...where })),
  },
  {
    key: NO_TEST_TRAILER,
    command: 'strut no-test --reason WHY',
    granted: ({ grants }) => grants.noTests().map((grant) => ({ ...grant, value: grant.reason })),
  },
  {
    key: NO_TEST_BRANCH_TRAILER,
    command: 'strut no-test --reason WHY',
    granted: ({ grants }) => grants.noTests().map((grant) => ({ ...grant, value: grant.name })),
  },
];

/** A trailer in a commit that exists, or in one that the call would make on `branch`. */
interface WrittenTrailer {
  trailer: string;
  commit?: string;
  branch?: string;
}

async function trailersWrittenBy({ gitSteps, pushes }: GateContext): Promise<WrittenTrailer[]> {
  const written: WrittenTrailer[] = [];
  for (const { effect, checkout } of await gitSteps()) {
    if (effect.kind !== 'commit' || !effect.trailers) continue;
    const { branch } = await checkout.head();
    written.push(...effect.trailers.map((trailer) => ({ trailer, branch })));
  }
  for (const { checkout, updates } of await pushes()) {
    const tips = updates.flatMap(({ commit }) => commit ?? []);
    if (tips.length) written.push(...(await strutTrailersOf(checkout.worktree, [...tips, '--not', '--remotes'])));
  }
  return written;
}

/** A grant covers the commit that strut made for it, and any on its branch, since a rebase or a squash makes new ones. */
async function isGranted(project: Project, kind: HumanOnlyTrailer, { trailer, commit, branch }: WrittenTrailer) {
  const grants = kind.granted(project).filter(({ value }) => formatTrailer(kind.key, value) === trailer);
  if (commit && grants.some((grant) => grant.commit === commit)) return true;
  const containing = ['for-each-ref', '--format=%(refname:lstrip=2)', `--contains=${commit}`, 'refs/heads'];
  const branches = commit ? splitLines((await project.checkout?.worktree.git.text(containing)) ?? '') : [branch];
  for (const name of branches) {
    const key = await new CheckRunStore(project).branchKey(name);
    if (grants.some((grant) => grant.branch === key)) return true;
  }
  return false;
}

export async function checkForgedTrailers(context: GateContext): Promise<Finding[]> {
  if (!context.effects.some((effect) => effect.kind === 'push' || ('trailers' in effect && effect.trailers))) return [];
  const written = await trailersWrittenBy(context);
  const findings: Finding[] = [];
  for (const kind of HUMAN_ONLY_TRAILERS) {
    const forged: WrittenTrailer[] = [];
    for (const it of written.filter(({ trailer }) => trailer.startsWith(`${kind.key}:`)))
      if (!(await isGranted(context.project, kind, it))) forged.push(it);
    if (!forged.length) continue;
    const shown = forged.map(
      ({ trailer, commit }) => `"${trailer}"${commit ? ` in commit ${commit.slice(0, 8)}` : ''}`,
    );
    const problem = `Only a person can give the trailer ${kind.key}, and none has given ${sample(shown)} for this branch on this machine.`;
    const oldest = forged.findLast(({ commit }) => commit)?.commit;
    const remove = oldest
      ? `take it out: on that branch, \`git reset --soft ${oldest.slice(0, 12)}~\`, run by itself, undoes those commits and keeps their changes staged`
      : 'leave it out of the message';
    findings.push(refuse(problem, `${remove}. If it is needed, \`${kind.command}\` asks the person`));
  }
  return findings;
}

/** A squash or an amend can drop the trailer of `strut no-test`, and CI would then refuse the branch. */
export async function warnOfLostTrailer({ project, effects, gitSteps }: GateContext): Promise<Finding[]> {
  if (!effects.some(({ kind }) => kind === 'push')) return [];
  const { checkout } = (await gitSteps()).find(({ effect }) => effect.kind === 'push') ?? {};
  const branch = (await checkout?.head())?.branch;
  const reason = checkout && branch && (await grantedNoTestReason(project, checkout, branch));
  if (!reason || (await noTestCarrier(checkout, branch, reason))) return [];
  const problem = `A person agreed that ${branch} needs no test, but its commits have lost the trailer that tells CI so.`;
  return [
    refuse(problem, `${run('strut', 'no-test', '--reason', reason)}, which asks nobody, and push`, { warn: true }),
  ];
}
