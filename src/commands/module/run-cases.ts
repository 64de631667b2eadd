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
import { dispatch } from '../../engine/dispatch.ts';
import type { HookEvent } from '../../engine/event.ts';
import { formatFindings } from '../../engine/format-verdict.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import { decisionFromFindings } from '../../engine/run-gates.ts';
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
  /** Absent if the case passed. */
  failure?: string;
}

const modulesIn = ({ files }: ModuleDirectory) => findModuleEntries(files ?? []);

function writeFiles(dir: string, files: [path: string, text: string][]): void {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

async function makeRepository(cwd: string, env: Env, { files = {}, branch = 'work' }: ModuleCase): Promise<void> {
  writeFiles(cwd, Object.entries(files));
  const git = new Git(cwd, env);
  await initRepository(git, 'Start');
  await git.text(['switch', '-qC', branch]);
}

function eventOf(testCase: ModuleCase, cwd: string): HookEvent {
  const { event: name = 'PreToolUse', bash, write, content = '', text = '' } = testCase;
  const call = (tool: string, action: ToolAction) => ({ name, cwd, tool: { name: tool, actions: [action] } });
  if (bash) return call('Bash', { type: 'shell', dialect: 'bash', command: bash });
  if (write) return call('Write', { type: 'write', path: write, content });
  if (name === 'UserPromptSubmit') return { name, cwd, prompt: { text, fromPerson: true } };
  return { name, cwd, stop: name.endsWith('Stop') ? { again: false, lastMessage: text } : undefined };
}

interface ModuleUnderTest {
  id: string;
  directory: ModuleDirectory;
  builtIn: readonly GateDefinition[];
}

/** Runs one case in a new repository under `scratch`. Resolves to what is wrong, if anything. */
async function runCase({ id, directory, builtIn }: ModuleUnderTest, testCase: ModuleCase, scratch: string, env: Env) {
  const cwd = mkdtempSync(join(scratch, 'project-'));
  await makeRepository(cwd, env, testCase);
  const allOff = Object.fromEntries([...builtIn, ...modulesIn(directory)].map((other) => [other.id, 'off']));
  const policy = { gates: { ...allOff, [id]: testCase.options ?? {} } };
  writeFileSync(join(strutDir(env), 'policy.yml'), JSON.stringify(policy));

  const workspace = new Workspace({ cwd, env });
  const { verdict } = await dispatch(eventOf(testCase, cwd), workspace, builtIn).finally(() => workspace.store.close());
  const error =
    verdict.moduleErrors?.find((line) => line.startsWith(`[${id}]`)) ??
    (await workspace.currentProject()).loadedPolicy.broken?.cause;
  // The message should point at the author's own files, not at the scratch copies.
  const [copy] = moduleFolders(scratch, strutDir(env));
  if (error) return error.replaceAll(copy, directory.dir).replace(/\S*policy\.yml:\d+:\d+/g, 'options');
  const findings = verdict.findings.filter(({ gate }) => gate === id);
  const [decision, message] = [decisionFromFindings(findings), formatFindings(findings, cwd).join('\n')];
  if (decision !== testCase.expect) return `Expected ${testCase.expect}, got ${decision}. ${message}`.trim();
  return message.includes(testCase.says ?? '') ? undefined : `Expected it to say "${testCase.says}", got: ${message}`;
}

/** The module's directory is copied in as the scratch home's global one, so the test needs no trust and grants none. */
async function testModule(module: ModuleUnderTest, { PATH }: Env): Promise<CaseResult[]> {
  const { id, directory } = module;
  const candidates = ['yml', 'yaml'].map((extension) => join(directory.dir, `${id}.cases.${extension}`));
  const file = candidates.find((path) => statOf(path));
  if (!file) return [{ module: id, name: 'has cases', failure: `There is no ${candidates[0]}.` }];
  const scratch = createTempFolder('module');
  try {
    const env = { PATH, HOME: join(scratch, 'home'), GIT_CONFIG_NOSYSTEM: '1', [SHOW_STDERR_ENV_VAR]: '1' };
    const sources = (directory.files ?? []).map(({ path, text }): [string, string] => [path, text]);
    writeFiles(moduleFolders(scratch, strutDir(env))[0], sources);
    const results: CaseResult[] = [];
    for (const testCase of readModuleCases(file)) {
      const failure = await runCase(module, testCase, scratch, env).catch(errorMessage);
      results.push({ module: id, name: testCase.name, failure: failure && (await maskSecrets(failure)) });
    }
    return results;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * Runs the cases of the named module, or of all. A person may try a module before trusting it, just as they may run a
 * project's tests. An agent may not.
 */
export async function runModuleCases(project: Project, name: string | undefined, builtIn: readonly GateDefinition[]) {
  const { env } = project.caller;
  const { directories, trusted } = readModuleDirectories(project);
  const all = directories.flatMap((directory) => modulesIn(directory).map((entry) => ({ ...entry, directory })));
  const wanted = all.filter(({ id }) => id === (name ?? id));
  if (!wanted.length) {
    const ids = all.map(({ id }) => id);
    const hint = didYouMean(name ?? '', ids) || ' `strut module new NAME` starts one.';
    throw new BadInput(`There is no module${name ? ` called ${name}` : ''}.${hint}`);
  }
  if (!trusted && isAgent(env) && wanted.some(({ directory }) => directory.scope === 'project')) {
    throw new Refused(
      "This would run the project's modules, and no person has trusted them as they are now. Next: the person reads them, then runs `strut module test` in their own terminal, or types `strut trust`",
    );
  }

  const results: CaseResult[] = [];
  for (const { id, path, directory } of wanted) {
    const nameError = moduleNameError(id, builtIn, modulesIn(directory));
    if (nameError) results.push({ module: id, name: 'loads', failure: `${join(directory.dir, path)}: ${nameError}` });
    else results.push(...(await testModule({ id, directory, builtIn }, env)));
  }
  return results;
}
