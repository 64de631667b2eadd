// Detects a project's check commands, languages and layout, from which the kit's files are filled in.
import { join, posix } from 'node:path';
import ignore from 'ignore';
import { CHECK_KINDS, type CheckKind } from '../../../project/policy/checks-schema.ts';
import type { Project } from '../../../project/project.ts';
import { statOf } from '../../../shared/files.ts';
import { globMatcher } from '../../../shared/globs.ts';
import { getOrCompute } from '../../../shared/lazy.ts';
import { shellQuote } from '../../../shared/text.ts';
import { Checks } from '../../../workflow/checks/checks.ts';
import { CodeVersion } from '../../../workflow/checks/code-version.ts';
import { type CheckCommand, VENDORED_OR_SAMPLE_PATH } from '../../../workflow/checks/find-commands.ts';
import { selfAndParents } from '../../../workflow/checks/folder-index.ts';
import { DEPENDENCY_BIN_DIRS, STACKS } from '../../../workflow/checks/stacks/index.ts';
import { STACK_KITS, type StackKit } from './stacks.ts';

export interface ProjectProfile {
  commands: (CheckCommand & { verb: CheckKind })[];
  stacks: StackKit[];
  /** The top-level folders that hold source or tests, largest first. The root is `./`. */
  layout: { folder: string; holds: string[] }[];
}

const NODE_TOOL = /^(prettier|biome|tsc) /;

/** strut puts a project's installed tools on PATH when it runs a check. An ordinary shell needs their location. */
function forPlainShell(root: string, { command, folder }: CheckCommand): string {
  if (NODE_TOOL.test(command)) return `npx --no-install ${command}`;
  const program = /^[\w.-]+(?= |$)/.exec(command)?.[0];
  const binDirs = selfAndParents(folder).flatMap((dir) => DEPENDENCY_BIN_DIRS.map((bin) => posix.join(dir, bin)));
  const binDir = program && binDirs.find((dir) => statOf(join(root, dir, program)));
  return binDir ? `${shellQuote(posix.relative(`/${folder}`, `/${binDir}`))}/${command}` : command;
}

function layoutOf({ classOf }: Project, paths: string[]): ProjectProfile['layout'] {
  const classes = new Map<string, string[]>();
  for (const path of paths) {
    const kind = classOf(path);
    const folder = path.slice(0, path.indexOf('/') + 1) || './';
    if (kind === 'source' || kind === 'test') getOrCompute(classes, folder, () => []).push(kind);
  }
  return [...classes]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([folder, kinds]) => ({ folder, holds: [...new Set(kinds)].sort() }));
}

export async function detectProjectProfile(project: Project): Promise<ProjectProfile> {
  const checks = new Checks(project);
  const commands: ProjectProfile['commands'] = [];
  for (const verb of CHECK_KINDS) {
    for (const found of await checks.commandsFor(verb))
      commands.push({ ...found, verb, command: forPlainShell(project.root, found) });
  }
  const paths = [...(await CodeVersion.load(project)).files.keys()];
  const names = paths
    .filter((path) => !VENDORED_OR_SAMPLE_PATH.test(posix.dirname(path)))
    .map((path) => posix.basename(path));
  const stacks = Object.entries(STACKS).flatMap(([id, { manifests }]) =>
    names.some(globMatcher(manifests)) ? (STACK_KITS[id] ?? []) : [],
  );
  const buildOutput = ignore().add(stacks.flatMap((stack) => stack.ignore));
  return { commands, stacks, layout: layoutOf(project, buildOutput.filter(paths)) };
}
