// `strut module test`: each case goes through the hook's own dispatch, in a scratch repository and a scratch home.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Env, isAgent, strutDir } from '../base/caller.ts';
import { BadInput, messageOf, Refused } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { didYouMean } from '../base/nearest.ts';
import { temporaryFolder } from '../base/temporary.ts';
import type { Action } from '../effects/action.ts';
import type { Module } from '../engine/api.ts';
import { decide, dispatch } from '../engine/dispatch.ts';
import type { HookEvent } from '../engine/event.ts';
import { findingLines } from '../engine/explain-verdict.ts';
import { SHOW_STDERR } from '../engine/user-gates/host-process.ts';
import { namingFault, type Shelf, shelvesOf } from '../engine/user-gates/module-gates.ts';
import { entriesAmong, moduleFolders } from '../policy/module-folder.ts';
import type { Project } from '../project/project.ts';
import { Workspace } from '../project/workspace.ts';
import { firstCommit } from '../repo/git/first-commit.ts';
import { Git } from '../repo/git/git.ts';
import { maskSecrets } from '../secrets/mask.ts';
import { type Case, readCases } from './cases.ts';

export interface CaseResult {
  module: string;
  name: string;
  /** Absent where the case holds. */
  failure?: string;
}

function put(dir: string, files: [path: string, text: string][]): void {
  mkdirSync(dir, { recursive: true });
  for (const [path, text] of files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

async function makeRepository(cwd: string, env: Env, { files = {}, branch = 'work' }: Case): Promise<void> {
  put(cwd, Object.entries(files));
  const git = new Git(cwd, env);
  await firstCommit(git, 'Start');
  await git.text(['switch', '-qC', branch]);
}

function eventOf({ event: name = 'PreToolUse', bash, write, content = '', text = '' }: Case, cwd: string): HookEvent {
  const call = (tool: string, action: Action) => ({ name, cwd, tool: { name: tool, actions: [action] } });
  if (bash) return call('Bash', { type: 'shell', dialect: 'bash', command: bash });
  if (write) return call('Write', { type: 'write', path: write, content });
  if (name === 'UserPromptSubmit') return { name, cwd, prompt: { text, fromPerson: true } };
  return { name, cwd, stop: name.endsWith('Stop') ? { again: false, lastMessage: text } : undefined };
}

/** A copy of the folder is the scratch home's global one, so the test needs no trust and grants none. */
class Bench {
  readonly #dir = temporaryFolder('module');
  readonly #env: Env;
  readonly #copy: string;

  constructor(
    private readonly shelf: Shelf,
    private readonly builtIn: readonly Module[],
    { PATH }: Env,
  ) {
    this.#env = { PATH, HOME: join(this.#dir, 'home'), GIT_CONFIG_NOSYSTEM: '1', [SHOW_STDERR]: '1' };
    [this.#copy] = moduleFolders(this.#dir, strutDir(this.#env));
    put(
      this.#copy,
      (shelf.files ?? []).map(({ path, text }) => [path, text]),
    );
  }

  /** Resolves to what is wrong, if anything. */
  async tryOut(id: string, given: Case): Promise<string | undefined> {
    const cwd = mkdtempSync(join(this.#dir, 'project-'));
    await makeRepository(cwd, this.#env, given);
    const others = [...this.builtIn, ...entriesAmong(this.shelf.files ?? [])].map((other) => [other.id, 'off']);
    const policy = join(strutDir(this.#env), 'policy.yml');
    writeFileSync(policy, JSON.stringify({ gates: { ...Object.fromEntries(others), [id]: given.options ?? {} } }));

    const workspace = new Workspace({ cwd, env: this.#env });
    const { verdict } = await dispatch(eventOf(given, cwd), workspace, this.builtIn).finally(() =>
      workspace.store.close(),
    );
    const fault =
      verdict.faults?.find((line) => line.startsWith(`[${id}]`)) ?? (await workspace.here()).loaded.broken?.cause;
    if (fault) return fault.replaceAll(this.#copy, this.shelf.dir).replace(/\S*policy\.yml:\d+:\d+/g, 'options');
    const findings = verdict.findings.filter(({ gate }) => gate === id);
    const said = findingLines(findings, cwd).join('\n');
    if (decide(findings) !== given.expect) return `Expected ${given.expect}, got ${decide(findings)}. ${said}`.trim();
    return said.includes(given.says ?? '') ? undefined : `Expected it to say "${given.says}", got: ${said}`;
  }

  remove(): void {
    rmSync(this.#dir, { recursive: true, force: true });
  }
}

async function resultsOf(id: string, shelf: Shelf, bench: Bench): Promise<CaseResult[]> {
  const spellings = ['yml', 'yaml'].map((ending) => join(shelf.dir, `${id}.cases.${ending}`));
  const file = spellings.find((path) => statOf(path));
  if (!file) return [{ module: id, name: 'has cases', failure: `There is no ${spellings[0]}.` }];
  const results: CaseResult[] = [];
  for (const given of readCases(file)) {
    const failure = await bench.tryOut(id, given).catch(messageOf);
    results.push({ module: id, name: given.name, failure: failure && (await maskSecrets(failure)) });
  }
  return results;
}

/** A person may try a module before trusting it, as they may run a project's tests. An agent may not. */
export async function runCases(project: Project, name: string | undefined, builtIn: readonly Module[]) {
  const { env } = project.workspace.caller;
  const { shelves, trusted } = shelvesOf(project);
  const all = shelves.flatMap((shelf) => entriesAmong(shelf.files ?? []).map((entry) => ({ ...entry, shelf })));
  const wanted = all.filter(({ id }) => id === (name ?? id));
  if (!wanted.length) {
    const help =
      didYouMean(
        name ?? '',
        all.map(({ id }) => id),
      ) || ' `strut module new NAME` starts one.';
    throw new BadInput(`There is no module${name ? ` called ${name}` : ''}.${help}`);
  }
  if (!trusted && isAgent(env) && wanted.some(({ shelf }) => shelf.scope === 'project')) {
    throw new Refused(
      "This would run the project's modules, and no person has trusted them as they are now. Next: the person reads them, then runs `strut module test` in their own terminal, or types `strut trust`",
    );
  }

  const results: CaseResult[] = [];
  for (const { id, path, shelf } of wanted) {
    const misnamed = namingFault(id, builtIn, entriesAmong(shelf.files ?? []));
    if (misnamed) {
      results.push({ module: id, name: 'loads', failure: `${join(shelf.dir, path)}: ${misnamed}` });
      continue;
    }
    const bench = new Bench(shelf, builtIn, env);
    results.push(...(await resultsOf(id, shelf, bench).finally(() => bench.remove())));
  }
  return results;
}
