// Makes a gate of each module in the global folder and, once it is trusted, in the project's.
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { projectContent } from '../../policy/content.ts';
import { policyPaths } from '../../policy/load.ts';
import { entriesAmong, FOLDER_LIMITS, moduleFolders, type SourceFile, sourcesIn } from '../../policy/module-folder.ts';
import { GATE_ID, RESERVED_IDS } from '../../policy/rules.ts';
import type { Project } from '../../project/project.ts';
import { Grants } from '../../store/grants.ts';
import type { Finding, Module } from '../api.ts';
import type { Gate, Own } from './gates.ts';
import { hostOf } from './hosts.ts';
import { contextView, outcomeView } from './view.ts';

export interface Shelf {
  scope: Own['scope'];
  dir: string;
  /** Undefined past the limits. */
  files: SourceFile[] | undefined;
}

/** It sits on no event. */
const unloaded = (id: string, own: Own): Gate => ({ id, description: '', on: [], own });

const broken = (id: string, own: Own, fault: string): Gate => ({
  ...unloaded(id, { ...own, fault }),
  on: ['SessionStart', 'PreToolUse'],
  check: () => Promise.reject(new Error(fault)),
});

export function namingFault(
  id: string,
  builtIn: readonly Module[],
  entries: { id: string }[] = [],
): string | undefined {
  if (!GATE_ID.test(id)) return "A module's name is one word of letters, digits, `-` and `_`.";
  const isTaken = RESERVED_IDS.includes(id) || builtIn.some((module) => module.id === id);
  if (isTaken) return `strut already uses the id \`${id}\`. Choose another name.`;
  return entries.filter((entry) => entry.id === id).length > 1
    ? `Two files are the module \`${id}\`. Keep one.`
    : undefined;
}

export async function gatesOn(
  { scope, dir, files }: Shelf,
  project: Project,
  builtIn: readonly Module[],
  trusted: boolean,
) {
  const { root, workspace, loaded } = project;
  const own = (path: string): Own => ({ kind: 'module', scope, file: join(dir, path) });
  if (!files) {
    const tooLarge = broken('modules', own(''), `${dir} holds more than ${FOLDER_LIMITS}.`);
    return [scope === 'global' ? tooLarge : unloaded('modules', { ...own(''), untrusted: true })];
  }
  const entries = entriesAmong(files);
  const host = hostOf({ dir, files, strutDir: workspace.store.dir });

  async function gateOf(id: string, path: string): Promise<Gate> {
    if (scope === 'project' && !trusted) return unloaded(id, { ...own(path), untrusted: true });
    const misnamed = namingFault(id, builtIn, entries);
    // By its file's name, so that neither policy nor a waiver takes it for the gate of that id.
    if (misnamed) return broken(path, own(path), `${join(dir, path)}: ${misnamed}`);
    // An option may be a command or a path, so an untrusted project hands none to a global module.
    const { mode, optional: _, ...chosen } = (trusted ? loaded.policy : loaded.global).gates[id] ?? {};
    if (mode === 'off' && loaded.policy.gates[id]?.mode === 'off') return unloaded(id, own(path));

    const about = { id, path, root };
    const policies = policyPaths(root, workspace.caller.env).flat().reverse();
    const described = await host.describe({ ...about, task: 'describe', chosen, policies }, workspace);
    const { options, checks, acts, ...told } = described;
    const gate: Gate = { ...told, id, own: own(path) };
    const ask = (task: 'check' | 'after', context: unknown) => host.ask({ ...about, task, context }, workspace);
    if (checks) gate.check = (context) => ask('check', contextView(context, options)) as Promise<Finding[]>;
    if (acts) gate.after = async (outcome) => void (await ask('after', outcomeView(outcome, options)));
    return gate;
  }

  const gates: Gate[] = [];
  for (const { id, path } of entries)
    gates.push(await gateOf(id, path).catch((error) => broken(id, own(path), messageOf(error))));
  return gates;
}

/** The files are read once, so what is hashed for trust is what runs. */
export function shelvesOf({ root, loaded, workspace, grants }: Project): { shelves: Shelf[]; trusted: boolean } {
  const strutDir = loaded.modulesHome ?? workspace.store.dir;
  const { digest, modules } = projectContent(root);
  const [global, own] = moduleFolders(root, strutDir);
  const shelves: Shelf[] = [
    { scope: 'global', dir: global, files: sourcesIn(global) },
    { scope: 'project', dir: own, files: modules },
  ];
  const trusted = new Grants(strutDir, grants.scope).trusts(digest);
  return { shelves: shelves.filter(({ files }) => files?.length !== 0), trusted };
}

export async function moduleGates(project: Project, builtIn: readonly Module[]): Promise<Gate[]> {
  const { shelves, trusted } = shelvesOf(project);
  return (await Promise.all(shelves.map((shelf) => gatesOn(shelf, project, builtIn, trusted)))).flat();
}
