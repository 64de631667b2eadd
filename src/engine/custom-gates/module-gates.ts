// Makes a gate of each module in the global folder and, once it is trusted, in the project's.

import { join } from 'node:path';
import { GATE_ID_PATTERN, RESERVED_IDS } from '../../project/policy/custom-rules.ts';
import { policyPaths } from '../../project/policy/load.ts';
import {
  findModuleEntries,
  MODULE_FOLDER_LIMITS,
  type ModuleSource,
  moduleFolders,
  readModuleSources,
} from '../../project/policy/module-folder.ts';
import { readTrustContent } from '../../project/policy/trust-content.ts';
import type { Project } from '../../project/project.ts';
import { Grants } from '../../project/store/grants.ts';
import { errorMessage } from '../../shared/errors.ts';
import type { CustomGateInfo, Finding, GateDefinition } from '../gate.ts';
import { getModuleHost } from './host-pool.ts';
import { toPublicAfterContext, toPublicContext } from './public-context.ts';

export interface ModuleDirectory {
  scope: CustomGateInfo['scope'];
  dir: string;
  /** Undefined past the limits. */
  files: ModuleSource[] | undefined;
}

/** A gate that is listed, but listens to no event. */
const unloaded = (id: string, info: CustomGateInfo): GateDefinition => ({ id, description: '', on: [], custom: info });

const broken = (id: string, info: CustomGateInfo, fault: string): GateDefinition => ({
  ...unloaded(id, { ...info, fault }),
  on: ['SessionStart', 'PreToolUse'],
  check: () => Promise.reject(new Error(fault)),
});

export function moduleNameError(
  id: string,
  builtIn: readonly GateDefinition[],
  entries: { id: string }[] = [],
): string | undefined {
  if (!GATE_ID_PATTERN.test(id)) return "A module's name is one word of letters, digits, `-` and `_`.";
  const isTaken = RESERVED_IDS.includes(id) || builtIn.some((module) => module.id === id);
  if (isTaken) return `strut already uses the id \`${id}\`. Choose another name.`;
  const isRepeated = entries.filter((entry) => entry.id === id).length > 1;
  return isRepeated ? `Two files are the module \`${id}\`. Keep one.` : undefined;
}

export async function loadDirectoryGates(
  { scope, dir, files }: ModuleDirectory,
  project: Project,
  builtIn: readonly GateDefinition[],
  trusted: boolean,
) {
  const { root, store, caller, workspace, loadedPolicy } = project;
  const info = (path: string): CustomGateInfo => ({ kind: 'module', scope, file: join(dir, path) });
  if (!files) {
    const tooLarge = broken('modules', info(''), `${dir} holds more than ${MODULE_FOLDER_LIMITS}.`);
    return [scope === 'global' ? tooLarge : unloaded('modules', { ...info(''), untrusted: true })];
  }
  const entries = findModuleEntries(files);
  const host = getModuleHost({ dir, files, strutDir: store.dir });

  async function gateOf(id: string, path: string): Promise<GateDefinition> {
    if (scope === 'project' && !trusted) return unloaded(id, { ...info(path), untrusted: true });
    const misnamed = moduleNameError(id, builtIn, entries);
    // By its file's name, so that neither policy nor a waiver takes it for the gate of that id.
    if (misnamed) return broken(path, info(path), `${join(dir, path)}: ${misnamed}`);
    // An option may be a command or a path, so an untrusted project hands none to a global module.
    const { mode, optional: _, ...chosen } = (trusted ? loadedPolicy.policy : loadedPolicy.global).gates[id] ?? {};
    if (mode === 'off' && loadedPolicy.policy.gates[id]?.mode === 'off') return unloaded(id, info(path));

    const about = { id, path, root };
    const policies = policyPaths(root, caller.env).flat().reverse();
    const described = await host.describe({ ...about, task: 'describe', chosen, policies }, workspace);
    const { options, hasCheck, hasAfter, ...metadata } = described;
    const gate: GateDefinition = { ...metadata, id, custom: info(path) };
    const ask = (task: 'check' | 'after', context: unknown) => host.ask({ ...about, task, context }, workspace);
    if (hasCheck) gate.check = (context) => ask('check', toPublicContext(context, options)) as Promise<Finding[]>;
    if (hasAfter) gate.after = async (context) => void (await ask('after', toPublicAfterContext(context, options)));
    return gate;
  }

  const gates: GateDefinition[] = [];
  for (const { id, path } of entries)
    gates.push(await gateOf(id, path).catch((error) => broken(id, info(path), errorMessage(error))));
  return gates;
}

/** The files are read once, so what is hashed for trust is what runs. */
export function readModuleDirectories({ root, loadedPolicy, store, grants }: Project) {
  const strutDir = loadedPolicy.modulesHome ?? store.dir;
  const { digest, modules } = readTrustContent(root);
  const [global, own] = moduleFolders(root, strutDir);
  const directories: ModuleDirectory[] = [
    { scope: 'global', dir: global, files: readModuleSources(global) },
    { scope: 'project', dir: own, files: modules },
  ];
  const trusted = new Grants(strutDir, grants.scope).trusts(digest);
  return { directories: directories.filter(({ files }) => files?.length !== 0), trusted };
}

export async function loadModuleGates(project: Project, builtIn: readonly GateDefinition[]): Promise<GateDefinition[]> {
  const { directories, trusted } = readModuleDirectories(project);
  const gates = directories.map((directory) => loadDirectoryGates(directory, project, builtIn, trusted));
  return (await Promise.all(gates)).flat();
}
