import type { CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { assertCallerProcess } from '../../shared/caller.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import type { Problem } from '../../shared/problem.ts';
import { CheckRunStore, hashCommands } from './check-run-store.ts';
import type { CheckableCode } from './checkable-code.ts';
import { adviceForCommit } from './commit-advice.ts';
import type { CheckCommand } from './find-commands.ts';
import { type CheckStatus, noTestCommandProblem, notRedProblem, problemForCheckStatus } from './problems.ts';
import type { VerifyOptions, VerifyResult } from './verify.ts';

/** Runs a project's checks and reports their recorded results. The code is read once, and again after each `verify`. */
export class Checks {
  readonly #store: CheckRunStore;
  readonly #codes = new Map<string | undefined, Promise<CheckableCode>>();

  constructor(private readonly project: Project) {
    this.#store = new CheckRunStore(project);
  }

  #code(commit?: string): Promise<CheckableCode> {
    return getOrCompute(this.#codes, commit, async () =>
      (await import('./checkable-code.ts')).loadCheckableCode(this.project, commit),
    );
  }

  /** The hash of the code on disk, or in a commit. Equal content gives an equal hash in both. */
  async codeHash(commit?: string): Promise<string> {
    return (await this.#code(commit)).version.hash();
  }

  /** The hash of the code on disk, without the files that `isLeftOut` matches. */
  async codeHashWithout(isLeftOut: (path: string) => boolean): Promise<string> {
    const { hashListing } = await import('./file-listing.ts');
    return hashListing([...(await this.#code()).version.files].filter(([path]) => !isLeftOut(path)));
  }

  async testsHash(): Promise<string> {
    return (await this.#code()).version.testsHash();
  }

  /** Empty where the verb does not apply. */
  async commandsFor(verb: CheckKind, commit?: string): Promise<CheckCommand[]> {
    return (await this.#code(commit)).commands(verb);
  }

  async status(verb: CheckKind, commit?: string): Promise<CheckStatus> {
    const commands = await this.commandsFor(verb, commit);
    if (!commands.length) return { state: 'not-applicable' };
    const codeHash = await this.codeHash(commit);
    const evidence = await this.#store.latest({ verb, codeHash, commandsHash: hashCommands(commands) });
    if (evidence) return { state: evidence.outcome, evidence };
    const other = await this.#store.latest({ verb });
    return other ? { state: 'stale', evidence: other } : { state: 'never-run' };
  }

  /** A problem for each verb that has not passed. A verb without a command is no problem, except for `test`. */
  async problems(verbs: readonly CheckKind[], commit?: string): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const verb of new Set(verbs)) {
      const status = await this.status(verb, commit);
      const lacksTests = verb === 'test' && status.state === 'not-applicable';
      const problem = lacksTests ? await this.#noTestCommand(commit) : problemForCheckStatus(verb, status);
      if (problem && commit) {
        const [atCommit, onDisk] = [(await this.#code(commit)).version, (await this.#code()).version];
        const toRun = lacksTests ? undefined : `strut verify ${verb}`;
        problems.push(await adviceForCommit(this.project, problem, toRun, commit, atCommit, onDisk));
      } else if (problem) problems.push(problem);
    }
    return problems;
  }

  async #noTestCommand(commit?: string): Promise<Problem> {
    return noTestCommandProblem((await this.#code(commit)).version);
  }

  /**
   * Returns a problem unless the tests, as they are now, have a recorded red run. In a workflow, `since` is when the
   * step opened and `runStart` when the run began, in milliseconds since 1970.
   */
  async missingRedRun(since = 0, runStart = 0): Promise<Problem | undefined> {
    const commands = await this.commandsFor('test');
    if (!commands.length) return this.#noTestCommand();
    const key = { verb: 'test', testsHash: await this.testsHash(), commandsHash: hashCommands(commands) } as const;
    // Tests that already passed earlier in this run belong to an earlier task, so breaking them now does not count.
    const green = await this.#store.latest({ ...key, green: true, since: runStart, before: since });
    if (green) return notRedProblem(green);
    if (await this.#store.latest({ ...key, redness: 'red', since })) return undefined;
    return notRedProblem(await this.#store.latest(key));
  }

  /** Whether the tests were ever seen green, or red, on this branch. */
  async wasSeenOnBranch(name: string | undefined, colour: 'green' | 'red'): Promise<boolean> {
    const branch = await this.#store.branchKey(name);
    const result = colour === 'green' ? { green: true } : ({ redness: 'red' } as const);
    return branch !== undefined && (await this.#store.latest({ verb: 'test', branch, ...result })) !== undefined;
  }

  /** Runs the verbs in the order given and records the results. Throws if the store is unavailable. */
  async verify(verbs: readonly CheckKind[], options: VerifyOptions = {}): Promise<VerifyResult[]> {
    assertCallerProcess(this.project.caller);
    const { verify } = await import('./verify.ts');
    return verify(this.project, verbs, options).finally(() => this.#codes.clear());
  }

  /** Rewrites one file with the project's formatter, if it has one. This runs the project's commands. */
  async format(path: string): Promise<void> {
    assertCallerProcess(this.project.caller);
    const { formatFile } = await import('./format-file.ts');
    await formatFile(this.project, await this.#code(), path);
  }
}
