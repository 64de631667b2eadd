import type { Project } from '../../project/project.ts';
import { isRefactoringBranch } from '../../project/repo/light-branch.ts';
import { Grants } from '../../project/store/grants.ts';
import { assertCallerProcess } from '../../shared/caller.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { CheckRunStore, hashCommands } from '../checks/check-run-store.ts';
import { Checks } from '../checks/checks.ts';
import { type Proof, proofProblems, withAcceptedTests } from './proof.ts';
import type { ProveOptions } from './prove.ts';

/** Which code a proof is asked for: a commit, or without one the code on disk. `branch` defaults to the current one. */
export interface ProofSubject {
  commit?: string;
  branch?: string;
}

/** Makes proofs of a project's code, and looks up those that are recorded. */
export class Proofs {
  constructor(
    private readonly project: Project,
    private readonly checks = new Checks(project),
  ) {}

  /** False outside git, and where there is no test command. Deleting the command on the branch is no way out. */
  async applies(commit?: string): Promise<boolean> {
    const { checkout } = this.project;
    if (!checkout) return false;
    if ((await this.checks.commandsFor('test', commit)).length) return true;
    const base = await (commit ? await checkout.withBranch(undefined, { start: commit }) : checkout).base();
    return base !== undefined && (await this.checks.commandsFor('test', base)).length > 0;
  }

  async #branch(branch?: string): Promise<string | undefined> {
    return branch ?? (await this.project.checkout?.head())?.branch;
  }

  async #withAcceptances(proof: Proof, branch: string | undefined): Promise<Proof> {
    const grants = new Grants(this.project.store.dir, this.project.requireCheckout().worktree.commonDir);
    const key = proof.oldTests.length ? await new CheckRunStore(this.project).branchKey(branch) : undefined;
    const accepted = key ? grants.acceptedTests().filter((it) => it.branch === key) : [];
    return withAcceptedTests(proof, new Set(accepted.map(({ test }) => test)));
  }

  /** The newest proof of exactly this code, whether or not it holds. */
  async latest({ commit, branch }: ProofSubject = {}): Promise<Proof | undefined> {
    if (!(await this.applies(commit))) return undefined;
    const codeHash = await this.checks.codeHash(commit);
    const commandsHash = hashCommands(await this.checks.commandsFor('test', commit));
    const { proof } = (await new CheckRunStore(this.project).latest({ verb: 'proof', codeHash, commandsHash })) ?? {};
    const name = await this.#branch(branch);
    // Otherwise a branch could be renamed for the proof, and renamed back.
    if (!proof || (proof.isRefactoring && !isRefactoringBranch(name))) return undefined;
    if (proof.noTestOn && proof.noTestOn !== (name ?? 'HEAD')) return undefined;
    return this.#withAcceptances(proof, name);
  }

  /** Why this code has no proof that holds. Empty if it has one, or needs none. */
  async problems(subject: ProofSubject = {}): Promise<Problem[]> {
    if (!(await this.applies(subject.commit))) return [];
    const proof = await this.latest(subject);
    return proof ? proofProblems(proof) : [{ problem: 'This code has not been proved.', next: run('strut', 'prove') }];
  }

  /** Proves the code on disk. The proof is recorded, unless it was made against a `base` that is not the branch's own. */
  async prove(options: ProveOptions = {}): Promise<Proof> {
    assertCallerProcess(this.project.caller);
    const isProved = async (commit: string, branch: string) => !(await this.problems({ commit, branch })).length;
    const proof = await (await import('./prove.ts')).prove(this.project, options, isProved);
    return this.#withAcceptances(proof, await this.#branch(options.branch));
  }
}
