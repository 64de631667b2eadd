import { remember } from '../base/lazy.ts';
import type { Problem } from '../base/problem.ts';
import { commandLine, sample } from '../base/text.ts';
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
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
    return (await this.#code(commit)).snapshot.hash();
  }

  async testsHash(): Promise<string> {
    return (await this.#code()).snapshot.testsHash();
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
      if (problem) problems.push(commit ? await this.#atCommit(problem, commit) : problem);
    }
    return problems;
  }

  /** `strut verify` checks the files on disk, so for a commit with other content, those must change first. */
  async #atCommit({ problem, next }: Problem, commit: string): Promise<Problem> {
    const [{ snapshot }, here] = await Promise.all([this.#code(commit), this.#code()]);
    if (snapshot.hash() === here.snapshot.hash()) return { problem, next };
    const { worktree } = this.project.requireCheckout();
    if (snapshot.commit === (await worktree.head()).commit) {
      const files = sample(here.snapshot.differingFrom(snapshot));
      return { problem: `${problem} First commit or stash the changes to ${files}.`, next };
    }
    const refs = [...(await worktree.refs())].filter(
      ([ref, it]) => ref.startsWith('refs/heads/') && it.commit === snapshot.commit,
    );
    const names = refs.map(([ref]) => ref.slice('refs/heads/'.length));
    const branch = names.includes(commit) ? commit : names[0];
    const enter = commandLine('git', 'switch', ...(branch ? [branch] : ['--detach', snapshot.commit as string]));
    return {
      problem,
      next: next.startsWith('run `')
        ? `run \`${enter} && ${next.slice(5, -1)} && git switch -\``
        : `run \`${enter}\`, then ${next}`,
    };
  }

  async #noTestCommand(commit?: string): Promise<Problem> {
    return noTestCommand((await this.#code(commit)).snapshot.files.has('package.json'));
  }

  /** Undefined once the tests, as they are now, have failed where the baseline did not. `since` is in milliseconds. */
  async seenRed(since = 0): Promise<Problem | undefined> {
    const commands = await this.commandsFor('test');
    if (!commands.length) return this.#noTestCommand();
    const key = { verb: 'test', testsHash: await this.testsHash(), commandsHash: commandsHashOf(commands) } as const;
    // Tests that an earlier task left green are not this one's, whatever breaks them now.
    const green = await this.#ledger.latest({ ...key, outcome: 'passed', before: since });
    if (green) return notRed(green);
    if (await this.#ledger.latest({ ...key, redness: 'red', since })) return undefined;
    return notRed(await this.#ledger.latest(key));
  }

  /** Whether the tests were ever seen green, or red, on this branch. */
  async seenOn(name: string | undefined, colour: 'green' | 'red'): Promise<boolean> {
    const branch = await this.#ledger.branchKey(name);
    const result = colour === 'green' ? ({ outcome: 'passed' } as const) : ({ redness: 'red' } as const);
    return branch !== undefined && (await this.#ledger.latest({ verb: 'test', branch, ...result })) !== undefined;
  }

  /** Runs the verbs in the order given and records what it sees. Throws if the store is unavailable. */
  async verify(verbs: readonly Verb[], options: VerifyOptions = {}): Promise<VerifyResult[]> {
    const { verify } = await import('./verify.ts');
    return verify(this.project, verbs, options).finally(() => this.#codes.clear());
  }
}
