// What the kit can learn of a project by looking.
import { join, posix } from 'node:path';
import ignore from 'ignore';
import { statOf } from '../../base/files.ts';
import { globMatcher } from '../../base/globs.ts';
import { remember } from '../../base/lazy.ts';
import { shellWord } from '../../base/text.ts';
import { Checks } from '../../checks/checks.ts';
import { CodeVersion } from '../../checks/code-version.ts';
import { type CheckCommand, NOT_OURS } from '../../checks/commands.ts';
import { upFrom } from '../../checks/folders.ts';
import { PROGRAM_FOLDERS, STACKS } from '../../checks/stacks/index.ts';
import { VERBS, type Verb } from '../../policy/checks.ts';
import type { Project } from '../../project/project.ts';
import { STACK_KITS, type StackKit } from './stacks.ts';

export interface Survey {
  commands: (CheckCommand & { verb: Verb })[];
  stacks: StackKit[];
  /** The top-level folders that hold source or tests, fullest first. The root is `./`. */
  layout: { folder: string; holds: string[] }[];
}

const NODE_TOOL = /^(prettier|biome|tsc) /;

/** strut runs a check with the project's own programs on PATH. A person's shell has to be told where they are. */
function forPlainShell(root: string, { command, folder }: CheckCommand): string {
  if (NODE_TOOL.test(command)) return `npx --no-install ${command}`;
  const program = /^[\w.-]+(?= |$)/.exec(command)?.[0];
  const homes = upFrom(folder).flatMap((dir) => PROGRAM_FOLDERS.map((programs) => posix.join(dir, programs)));
  const home = program && homes.find((dir) => statOf(join(root, dir, program)));
  return home ? `${shellWord(posix.relative(`/${folder}`, `/${home}`))}/${command}` : command;
}

function layoutOf({ classOf }: Project, paths: string[]): Survey['layout'] {
  const classes = new Map<string, string[]>();
  for (const path of paths) {
    const kind = classOf(path);
    const folder = path.slice(0, path.indexOf('/') + 1) || './';
    if (kind === 'source' || kind === 'test') remember(classes, folder, () => []).push(kind);
  }
  return [...classes]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([folder, kinds]) => ({ folder, holds: [...new Set(kinds)].sort() }));
}

export async function survey(project: Project): Promise<Survey> {
  const checks = new Checks(project);
  const commands: Survey['commands'] = [];
  for (const verb of VERBS) {
    for (const found of await checks.commandsFor(verb))
      commands.push({ ...found, verb, command: forPlainShell(project.root, found) });
  }
  const paths = [...(await CodeVersion.take(project)).files.keys()];
  const names = paths.filter((path) => !NOT_OURS.test(posix.dirname(path))).map((path) => posix.basename(path));
  const stacks = Object.entries(STACKS).flatMap(([id, { manifests }]) =>
    names.some(globMatcher(manifests)) ? (STACK_KITS[id] ?? []) : [],
  );
  const own = ignore()
    .add(stacks.flatMap((stack) => stack.ignore))
    .filter(paths);
  return { commands, stacks, layout: layoutOf(project, own) };
}
