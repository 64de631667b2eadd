// `strut module test`: each case goes through the hook's own dispatch, in a scratch repository and a scratch home.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ToolAction } from '../../effects/tool-action.ts';
import { SHOW_STDERR_ENV_VAR } from '../../engine/custom-gates/host-process.ts';
import {
  type ModuleDirectory,
  moduleNameError,
  readModuleDirectories,
} from '../../engine/custom-gates/module-gates.ts';
import { decisionFromFindings, dispatch } from '../../engine/dispatch.ts';
import type { HookEvent } from '../../engine/event.ts';
import { formatFindings } from '../../engine/format-verdict.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import { findModuleEntries, moduleFolders } from '../../project/policy/module-folder.ts';
import type { Project } from '../../project/project.ts';
import { Git } from '../../project/repo/git/git.ts';
import { initRepository } from '../../project/repo/git/init-repository.ts';
import { Workspace } from '../../project/workspace.ts';
import { type Env, isAgent, strutDir } from '../../shared/caller.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput, errorMessage, Refused } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { createTempFolder } from '../../shared/temp-folder.ts';
import { type ModuleCase, readModuleCases } from './cases.ts';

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

async function makeRepository(cwd: string, env: Env, { files = {}, branch = 'work' }: ModuleCase): Promise<void> {
  put(cwd, Object.entries(files));
  const git = new Git(cwd, env);
  await initRepository(git, 'Start');
  await git.text(['switch', '-qC', branch]);
}

function eventOf(
  { event: name = 'PreToolUse', bash, write, content = '', text = '' }: ModuleCase,
  cwd: string,
): HookEvent {
  const call = (tool: string, action: ToolAction) => ({ name, cwd, tool: { name: tool, actions: [action] } });
  if (bash) return call('Bash', { type: 'shell', dialect: 'bash', command: bash });
  if (write) return call('Write', { type: 'write', path: write, content });
  if (name === 'UserPromptSubmit') return { name, cwd, prompt: { text, fromPerson: true } };
  return { name, cwd, stop: name.endsWith('Stop') ? { again: false, lastMessage: text } : undefined };
}

/** A copy of the folder is the scratch home's global one, so the test needs no trust and grants none. */
class Bench {
  readonly #dir = createTempFolder('module');
  readonly #env: Env;
  readonly #copy: string;

  constructor(
    private readonly shelf: ModuleDirectory,
    private readonly builtIn: readonly GateDefinition[],
    { PATH }: Env,
  ) {
    this.#env = { PATH, HOME: join(this.#dir, 'home'), GIT_CONFIG_NOSYSTEM: '1', [SHOW_STDERR_ENV_VAR]: '1' };
    [this.#copy] = moduleFolders(this.#dir, strutDir(this.#env));
    put(
      this.#copy,
      (shelf.files ?? []).map(({ path, text }) => [path, text]),
    );
  }

  /** Resolves to what is wrong, if anything. */
  async tryOut(id: string, given: ModuleCase): Promise<string | undefined> {
    const cwd = mkdtempSync(join(this.#dir, 'project-'));
    await makeRepository(cwd, this.#env, given);
    const others = [...this.builtIn, ...findModuleEntries(this.shelf.files ?? [])].map((other) => [other.id, 'off']);
    const policy = join(strutDir(this.#env), 'policy.yml');
    writeFileSync(policy, JSON.stringify({ gates: { ...Object.fromEntries(others), [id]: given.options ?? {} } }));

    const workspace = new Workspace({ cwd, env: this.#env });
    const { verdict } = await dispatch(eventOf(given, cwd), workspace, this.builtIn).finally(() =>
      workspace.store.close(),
    );
    const fault =
      verdict.moduleErrors?.find((line) => line.startsWith(`[${id}]`)) ??
      (await workspace.currentProject()).loadedPolicy.broken?.cause;
    if (fault) return fault.replaceAll(this.#copy, this.shelf.dir).replace(/\S*policy\.yml:\d+:\d+/g, 'options');
    const findings = verdict.findings.filter(({ gate }) => gate === id);
    const said = formatFindings(findings, cwd).join('\n');
    if (decisionFromFindings(findings) !== given.expect)
      return `Expected ${given.expect}, got ${decisionFromFindings(findings)}. ${said}`.trim();
    return said.includes(given.says ?? '') ? undefined : `Expected it to say "${given.says}", got: ${said}`;
  }

  remove(): void {
    rmSync(this.#dir, { recursive: true, force: true });
  }
}

async function resultsOf(id: string, shelf: ModuleDirectory, bench: Bench): Promise<CaseResult[]> {
  const spellings = ['yml', 'yaml'].map((ending) => join(shelf.dir, `${id}.cases.${ending}`));
  const file = spellings.find((path) => statOf(path));
  if (!file) return [{ module: id, name: 'has cases', failure: `There is no ${spellings[0]}.` }];
  const results: CaseResult[] = [];
  for (const given of readModuleCases(file)) {
    const failure = await bench.tryOut(id, given).catch(errorMessage);
    results.push({ module: id, name: given.name, failure: failure && (await maskSecrets(failure)) });
  }
  return results;
}

/** A person may try a module before trusting it, as they may run a project's tests. An agent may not. */
export async function runModuleCases(project: Project, name: string | undefined, builtIn: readonly GateDefinition[]) {
  const { env } = project.caller;
  const { shelves, trusted } = readModuleDirectories(project);
  const all = shelves.flatMap((shelf) => findModuleEntries(shelf.files ?? []).map((entry) => ({ ...entry, shelf })));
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
    const misnamed = moduleNameError(id, builtIn, findModuleEntries(shelf.files ?? []));
    if (misnamed) {
      results.push({ module: id, name: 'loads', failure: `${join(shelf.dir, path)}: ${misnamed}` });
      continue;
    }
    const bench = new Bench(shelf, builtIn, env);
    results.push(...(await resultsOf(id, shelf, bench).finally(() => bench.remove())));
  }
  return results;
}
