// A person accepts, by name, tests that a branch breaks without accounting for them.
import type { Project } from '../../project/project.ts';
import { ACCEPTED_TEST_TRAILER, addEmptyCommit, formatTrailer, strutTrailersOf } from '../../project/repo/trailers.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { run } from '../../shared/problem.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { plural, sample, terminalSafe } from '../../shared/text.ts';
import { CheckRunStore } from '../checks/check-run-store.ts';
import { isAccountedFor, OLD_TEST_FATES, type OldTestResult, withAcceptedTests } from './proof.ts';
import { Proofs } from './proofs.ts';

export interface AcceptanceRequest {
  branch: string;
  tests: OldTestResult[];
  reason?: string;
}

export const acceptedTestTrailer = (test: string): string => formatTrailer(ACCEPTED_TEST_TRAILER, test);

/** A line for each test, with what became of it. */
export const listTests = (tests: OldTestResult[]): string =>
  tests.map(({ test, fate }) => `- ${terminalSafe(test)} (${OLD_TEST_FATES[fate]})`).join('\n');

/** The tests that the current branch's latest proof could not account for, whether or not they are accepted by now. */
export async function testsToAccept(project: Project): Promise<AcceptanceRequest> {
  const { branch } = await project.requireCheckout().head();
  if (!branch)
    throw new Refused(
      `Tests are accepted for a branch, and none is checked out. Next: ${run('git', 'switch', 'BRANCH')}`,
    );
  const store = new CheckRunStore(project);
  const key = await store.branchKey(branch);
  const proof = (await new Proofs(project).latest()) ?? (await store.latest({ verb: 'proof', branch: key }))?.proof;
  if (!proof) return { branch, tests: [] };
  const accepted = project.grants.acceptedTests().flatMap((it) => (it.branch === key ? it.test : []));
  return { branch, tests: withAcceptedTests(proof, new Set(accepted)).oldTests.filter((old) => !isAccountedFor(old)) };
}

export function describeWaiting({ branch, tests }: AcceptanceRequest): string {
  const waiting = tests.filter(({ accepted }) => !accepted);
  return waiting.length
    ? `On ${branch}, these tests wait for a person:\n${listTests(waiting)}`
    : `No test on ${branch} waits for a person. \`strut prove\` finds those that do.`;
}

/** The tests that a name fits: the one with exactly that label, or else those that hold it, the waiting ones first. */
function testsNamed(name: string, tests: OldTestResult[]): OldTestResult[] {
  const part = terminalSafe(name).trim();
  const fitting = tests.filter(({ test }) => part && terminalSafe(test).includes(part));
  const exact = fitting.filter(({ test }) => terminalSafe(test).trim() === part);
  return [exact, fitting.filter(({ accepted }) => !accepted)].find(({ length }) => length) ?? fitting;
}

/** Throws unless each name fits exactly one test. Several words that were typed without quotes may be one name. */
export async function findTestsToAccept(
  project: Project,
  names: string[],
  reason?: string,
): Promise<AcceptanceRequest> {
  const all = await testsToAccept(project);
  const fits = (name: string) => testsNamed(name, all.tests);
  const unclear = names.find((name) => fits(name).length !== 1);
  const tests = unclear === undefined ? [...new Set(names.flatMap(fits))] : fits(names.join(' '));
  if (unclear === undefined || tests.length === 1)
    return { branch: all.branch, tests, reason: reason && terminalSafe(await maskSecrets(reason)).trim() };
  const count = fits(unclear).length;
  const fault = `"${terminalSafe(unclear)}" fits ${count ? `${count} tests` : 'no test'}, so nothing was accepted.`;
  throw new BadInput(`${fault} ${describeWaiting(all)}`);
}

/**
 * Stores the acceptance, and commits a trailer for each test that the branch has none for. Resolves to a message.
 * The caller must have checked that a person asked for it.
 */
export async function acceptTests(project: Project, { branch, tests, reason }: AcceptanceRequest): Promise<string> {
  const checkout = await project.requireCheckout().withBranch(branch);
  const labels = tests.map(({ test }) => test);
  const base = await checkout.base();
  const carried = await strutTrailersOf(checkout.worktree, [`refs/heads/${branch}`, ...(base ? [`^${base}`] : [])]);
  const carrierOf = (test: string) => carried.find(({ trailer }) => trailer === acceptedTestTrailer(test))?.commit;
  const trailers = labels.filter((test) => !carrierOf(test)).map(acceptedTestTrailer);
  const subject = `Accept ${plural(trailers.length, 'test')} that this branch breaks`;
  const message = [subject, reason && `Reason: ${reason}`, trailers.join('\n')].filter(Boolean).join('\n\n');
  const added = trailers.length ? await addEmptyCommit(checkout.worktree, branch, message) : undefined;

  const key = (await new CheckRunStore(project).branchKey(branch)) ?? branch;
  for (const test of labels) await project.grants.acceptTest({ branch: key, test, commit: carrierOf(test) ?? added });
  const summary = `accepted on ${branch}: ${sample(labels)}`;
  await project.audit({ kind: 'accept', summary, detail: { branch, tests: labels, reason, commit: added } });
  const forCi = added ? `\nThe empty commit ${added.slice(0, 8)} carries this to CI, once it is pushed.` : '';
  return `Accepted on ${branch}, with no new proof needed:\n${listTests(tests)}${forCi}`;
}
