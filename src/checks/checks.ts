import { assertOwnProcess } from '../base/caller.ts';
import { remember } from '../base/lazy.ts';
import type { Problem } from '../base/problem.ts';
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import { atCommit } from './at-commit.ts';
import type { Code } from './code.ts';
import type { CheckCommand } from './commands.ts';
import { commandsHashOf, Ledger } from './evidence.ts';
import { noTestCommand, notRed, problemOf, type Standing } from './problems.ts';
import type { VerifyOptions, VerifyResult } from './verify.ts';

/** A project's checks, and what strut has seen of them. It looks at the code once, and again after `verify`. */
export class Checks {
  readonly #ledger: Ledger;
  readonly #codes = new Map<string | undefined, Promise<Code>>();

  constructor(private readonly project: Project) {
    this.#ledger = new Ledger(project);
  }

  #code(commit?: string): Promise<Code> {
    return remember(this.#codes, commit, async () => (await import('./code.ts')).readCode(this.project, commit));
  }

  /** The same for the files on disk and for any commit with their content. */
  async codeHash(commit?: string): Promise<string> {
    return (await this.#code(commit)).version.hash();
  }

  /** The same, leaving out some more files. */
  async codeHashWithout(isLeftOut: (path: string) => boolean): Promise<string> {
    const { digestOf } = await import('./listing.ts');
    return digestOf([...(await this.#code()).version.files].filter(([path]) => !isLeftOut(path)));
  }

  async testsHash(): Promise<string> {
    return (await this.#code()).version.testsHash();
  }

  /** Empty where the verb does not apply. */
  async commandsFor(verb: Verb, commit?: string): Promise<CheckCommand[]> {
    return (await this.#code(commit)).commands(verb);
  }

  async standing(verb: Verb, commit?: string): Promise<Standing> {
    const commands = await this.commandsFor(verb, commit);
    if (!commands.length) return { state: 'not-applicable' };
    const codeHash = await this.codeHash(commit);
    const evidence = await this.#ledger.latest({ verb, codeHash, commandsHash: commandsHashOf(commands) });
    if (evidence) return { state: evidence.outcome, evidence };
    const other = await this.#ledger.latest({ verb });
    return other ? { state: 'stale', evidence: other } : { state: 'never-run' };
  }

  /** A problem for each verb that has not passed. Only `test` must have a command. */
  async unmet(verbs: readonly Verb[], commit?: string): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const verb of new Set(verbs)) {
      const standing = await this.standing(verb, commit);
      const lacksTests = verb === 'test' && standing.state === 'not-applicable';
      const problem = lacksTests ? await this.#noTestCommand(commit) : problemOf(verb, standing);
      if (!problem) continue;
      if (!commit) problems.push(problem);
      else problems.push(await atCommit(this.project, problem, commit, await this.#code(commit), await this.#code()));
    }
    return problems;
  }

  async #noTestCommand(commit?: string): Promise<Problem> {
    return noTestCommand((await this.#code(commit)).version.files.has('package.json'));
  }

  /**
   * Undefined once the tests, as they are now, have failed where the baseline did not. In a workflow, `since` is when the
   * step opened and `runStart` when the run began, in milliseconds.
   */
  async seenRed(since = 0, runStart = 0): Promise<Problem | undefined> {
    const commands = await this.commandsFor('test');
    if (!commands.length) return this.#noTestCommand();
    const key = { verb: 'test', testsHash: await this.testsHash(), commandsHash: commandsHashOf(commands) } as const;
    // Tests that an earlier task left green are not this one's, whatever breaks them now.
    const green = await this.#ledger.latest({ ...key, green: true, since: runStart, before: since });
    if (green) return notRed(green);
    if (await this.#ledger.latest({ ...key, redness: 'red', since })) return undefined;
    return notRed(await this.#ledger.latest(key));
  }

  /** Whether the tests were ever seen green, or red, on this branch. */
  async seenOn(name: string | undefined, colour: 'green' | 'red'): Promise<boolean> {
    const branch = await this.#ledger.branchKey(name);
    const result = colour === 'green' ? { green: true } : ({ redness: 'red' } as const);
    return branch !== undefined && (await this.#ledger.latest({ verb: 'test', branch, ...result })) !== undefined;
  }

  /** Runs the verbs in the order given and records what it sees. Throws if the store is unavailable. */
  async verify(verbs: readonly Verb[], options: VerifyOptions = {}): Promise<VerifyResult[]> {
    assertOwnProcess(this.project.workspace.caller);
    const { verify } = await import('./verify.ts');
    return verify(this.project, verbs, options).finally(() => this.#codes.clear());
  }

  /** Rewrites one file with the project's formatter, if it has one. This runs the project's commands. */
  async format(path: string): Promise<void> {
    assertOwnProcess(this.project.workspace.caller);
    const { formatFile } = await import('./format-file.ts');
    await formatFile(this.project, await this.#code(), path);
  }
}
