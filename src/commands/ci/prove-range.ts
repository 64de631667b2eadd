// `strut ci --prove`. A CI machine has no records to trust, so a person's acceptances come from the range's trailers.

import type { Finding, FindingLocation } from '../../engine/gate.ts';
import type { Policy } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { caseReportedAs, findTestCases } from '../../project/repo/tests/test-cases.ts';
import { strutTrailersOf } from '../../project/repo/trailers.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import type { Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { BadInput } from '../../shared/errors.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { sample } from '../../shared/text.ts';
import { CodeVersion } from '../../workflow/checks/code-version.ts';
import { acceptedTestTrailer } from '../../workflow/proof/acceptance.ts';
import {
  type Proof,
  type ProofRow,
  proofProblems,
  unaccountedTests,
  withAcceptedTests,
} from '../../workflow/proof/proof.ts';
import { Proofs } from '../../workflow/proof/proofs.ts';
import type { ProveOptions } from '../../workflow/proof/prove.ts';
import { FixedWorktreeWorkspace } from './gates.ts';
import type { CommitRange } from './range.ts';
import { RangeWorktree } from './squashed-worktree.ts';

export type RangeProgress = Pick<ProveOptions, 'signal' | 'onProgress'>;

export interface RangeProof {
  /** Absent if there was nothing to prove. */
  proof?: Proof;
  problems: Finding[];
}

/** A test's label is its file, then its name. The branch may have deleted either. */
async function placeOfTest(code: CodeVersion, label: string): Promise<FindingLocation> {
  const [path = '', ...name] = label.split(': ');
  if (!code.files.has(path)) return {};
  const cases = findTestCases(path, (await code.read(path)) ?? '');
  return { path, line: caseReportedAs(cases, name.join(': '))?.firstLine };
}

function placeOfRow(code: CodeVersion, { functions }: Proof, { run, problem }: ProofRow): FindingLocation {
  const untested = run === 'emptied' && functions.find(({ outcome }) => outcome === 'untested');
  if (untested) return { path: untested.file, line: untested.line };
  return { path: problem?.problem.split(/[\s"`,:()]+/).find((word) => code.files.has(word)) };
}

/** Each test is a problem of its own, so that each is shown in its own file. */
async function placedProblems(code: CodeVersion, proof: Proof): Promise<Finding[]> {
  const ofRows = proof.rows.flatMap((row) =>
    row.problem ? { ...row.problem, places: [placeOfRow(code, proof, row)] } : [],
  );
  const ofTests = unaccountedTests(proof).map(async (old) => {
    const places = [await placeOfTest(code, old.test)];
    return proofProblems({ ...proof, rows: [], oldTests: [old] }).map(({ problem, next }) => {
      return { problem, next: `${next}, and makes a commit to push`, places };
    });
  });
  return [...ofRows, ...(await Promise.all(ofTests)).flat()];
}

async function proveHead(project: Project, range: CommitRange, progress: RangeProgress): Promise<RangeProof> {
  const [onDisk, atHead] = await Promise.all([CodeVersion.load(project), CodeVersion.load(project, range.tip)]);
  const differing = onDisk.pathsDifferingFrom(atHead);
  if (differing.length) {
    throw new BadInput(
      `--prove runs the files on disk, and they differ from HEAD in ${sample(differing, 5)}. Next: commit, remove or git-ignore those changes, and write any output outside the checkout`,
    );
  }
  const proofs = new Proofs(project);
  if (!(await proofs.applies()) && !(await proofs.applies(range.mergeBase))) {
    progress.onProgress?.('There is no test command, so nothing is proved.');
    return { problems: [] };
  }
  const made = await proofs.prove({ ...progress, base: range.mergeBase, branch: range.branch, inCi: true });
  const carried = await strutTrailersOf(project.requireCheckout().worktree, [range.tip, `^${range.base}`]);
  const isCarried = (test: string) => carried.some(({ trailer }) => trailer === acceptedTestTrailer(test));
  const proof = withAcceptedTests(made, new Set(made.oldTests.map(({ test }) => test).filter(isCarried)));
  return { proof, problems: await placedProblems(atHead, proof) };
}

/** Proves HEAD against the range's merge base, with a state folder that starts empty and is then removed. */
export function proveRange(
  callerEnv: Env,
  worktree: Worktree,
  range: CommitRange,
  policy: Policy,
  progress: RangeProgress,
) {
  return withTempFolder(async (dir) => {
    const env = { ...callerEnv, [CLIENT_ENV.configDir]: dir };
    const workspace = new FixedWorktreeWorkspace({ cwd: worktree.root, env }, new RangeWorktree(worktree, range), {
      policy,
      global: policy,
    });
    return proveHead(workspace.project, range, progress).finally(() => workspace.store.close());
  });
}
