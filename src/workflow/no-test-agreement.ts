// A person agrees that a small change needs no spec and no new test. src/project/repo/no-test.ts reads the result.
import type { Project } from '../project/project.ts';
import { branchKey } from '../project/repo/branch-key.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import { fitsLightSize } from '../project/repo/light-branch.ts';
import { grantedNoTestReason, noTestCarrier } from '../project/repo/no-test.ts';
import { addEmptyCommit, formatTrailer, NO_TEST_BRANCH_TRAILER, NO_TEST_TRAILER } from '../project/repo/trailers.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import { run } from '../shared/problem.ts';
import { maskSecrets } from '../shared/secrets/mask.ts';
import { terminalSafe } from '../shared/text.ts';

/** The person has to be able to read all of it in the client's prompt. */
const MAX_REASON = 300;

export interface NoTestRequest {
  branch: string;
  reason: string;
  /** A person has agreed already, for this reason. */
  isAgreed: boolean;
}

export const describeNoTestScope = ({ policy }: Project, branch: string): string =>
  `${branch} needs no spec and no new test while it changes at most ${policy.branches.light_lines} source lines`;

/** Throws where an agreement would be of no use, so that nobody is asked in vain. */
export async function requestNoTest(project: Project, checkout: Checkout, given: string): Promise<NoTestRequest> {
  const reason = terminalSafe((await maskSecrets(given)).replace(/\s+/g, ' ')).trim();
  if (!reason || reason.length > MAX_REASON) {
    throw new BadInput(
      `This needs a reason of at most ${MAX_REASON} characters. Next: say in a sentence why no test can hold this change, as in \`strut no-test --reason WHY\``,
    );
  }
  const { name: branch, isProtected } = await checkout.branch();
  if (!branch || isProtected)
    throw new Refused(`This is agreed for a work branch. Next: ${run('strut', 'branch', 'NAME')}, then try again`);
  if (!(await fitsLightSize(checkout))) {
    throw new Refused(
      `${branch} changes more than ${project.policy.branches.light_lines} source lines, which is too much to go without a test. Next: write the spec and the test, or make the change smaller`,
    );
  }
  const agreed = await grantedNoTestReason(project, checkout, branch);
  return { branch, reason: agreed ?? reason, isAgreed: agreed !== undefined };
}

/**
 * Stores the agreement, and commits its trailers unless the branch has them. Resolves to a message.
 * The caller must have checked that a person asked for it.
 */
export async function grantNoTest(project: Project, { branch, reason, isAgreed }: NoTestRequest): Promise<string> {
  const checkout = await project.requireCheckout().withBranch(branch);
  const { worktree } = checkout;
  const outcome = `${describeNoTestScope(project, branch)}: ${reason}`;
  const carrier = await noTestCarrier(checkout, branch, reason);
  if (carrier && isAgreed) return `A person has agreed already that ${outcome}`;

  const trailers = [formatTrailer(NO_TEST_TRAILER, reason), formatTrailer(NO_TEST_BRANCH_TRAILER, branch)];
  const message = `Agree that this change needs no new test\n\n${trailers.join('\n')}`;
  const commit = carrier ?? (await addEmptyCommit(worktree, branch, message));
  await project.grants.grantNoTest({ name: branch, branch: await branchKey(worktree, branch), reason, commit });
  await project.audit({ kind: 'no-test', summary: outcome, detail: { branch, reason, commit } });
  return `A person has agreed that ${outcome}\nThe commit ${commit.slice(0, 8)} carries this to CI, once it is pushed.`;
}
