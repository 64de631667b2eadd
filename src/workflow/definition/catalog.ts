// Finds the workflows that a project can start: its own, the user's global ones, and those that strut ships.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import type { Project } from '../../project/project.ts';
import { strutDir } from '../../shared/caller.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { listDir, readText } from '../../shared/files.ts';
import { InvalidFile } from '../../shared/parsing/yaml-file.ts';
import { runtimeRoot } from '../../shared/runtime.ts';
import { loadWorkflow } from './load-workflow.ts';
import type { Workflow } from './workflow.ts';

export type WorkflowOrigin = 'project' | 'global' | 'shipped' | 'template';

export interface WorkflowFile {
  /** The workflow's `name`, or `stem` if the file cannot be loaded. */
  name: string;
  /** The file's name without `.yml`. */
  stem: string;
  origin: WorkflowOrigin;
  file: string;
  loaded: Workflow | InvalidFile;
}

const YAML_SUFFIX = /\.ya?ml$/i;

/** Top-level keys of other tools that keep YAML in `workflows/`: Argo, GitHub, Google Cloud, CWL, Kestra and more. */
const OTHER_TOOLS_KEY = /^(apiVersion|jobs|on|main|cwlVersion|namespace|openapi|stages|tasks|nodes|services)\s*:/m;

function foldersOf(project: Project): [string, WorkflowOrigin][] {
  const shipped = join(runtimeRoot(), 'workflows');
  return [
    [projectFolder(project), 'project'],
    [join(strutDir(project.caller.env), 'workflows'), 'global'],
    [shipped, 'shipped'],
    [join(shipped, 'templates'), 'template'],
  ];
}

const yamlFilesIn = (dir: string) =>
  listDir(dir)
    .filter((item) => YAML_SUFFIX.test(item.name) && !item.name.startsWith('.') && !item.isDirectory())
    .map((item) => ({ file: join(dir, item.name), stem: item.name.replace(YAML_SUFFIX, '') }));

/** Loads the last file in `chain`. `extends` skips the files in the chain, so `strut.yml` can extend `strut`. */
function load(project: Project, chain: string[]): Workflow {
  return loadWorkflow(chain.at(-1) as string, (name) => {
    const files = foldersOf(project).flatMap(([dir]) => yamlFilesIn(dir));
    const base = files.find(({ file, stem }) => foldCase(stem) === foldCase(name) && !chain.includes(file));
    return base && load(project, [...chain, base.file]);
  });
}

export function tryLoadWorkflow(project: Project, file: string): Workflow | InvalidFile {
  try {
    return load(project, [file]);
  } catch (error) {
    if (error instanceof InvalidFile) return error;
    throw error;
  }
}

export const isOtherToolsYaml = (text: string): boolean =>
  OTHER_TOOLS_KEY.test(text) && !(/^name\s*:/m.test(text) && /^steps\s*:/m.test(text));

const projectFolder = (project: Project): string => join(project.root, 'workflows');

/** Every workflow file, those that take precedence first. */
export function listWorkflowFiles(project: Project): WorkflowFile[] {
  const entries = foldersOf(project).flatMap(([dir, origin]) =>
    yamlFilesIn(dir).map(({ file, stem }): WorkflowFile => {
      const loaded = tryLoadWorkflow(project, file);
      return { name: loaded instanceof InvalidFile ? stem : loaded.name, stem, origin, file, loaded };
    }),
  );
  return entries.filter(({ loaded }) => !(loaded instanceof InvalidFile && isOtherToolsYaml(loaded.text)));
}

const foldCase = (name: string): string => name.normalize().toLowerCase();

/** The files that a name refers to, from the first origin that has any. A file's name wins over a `name:` key. */
export function workflowFilesNamed(entries: WorkflowFile[], typed: string): WorkflowFile[] {
  const name = foldCase(typed.replace(YAML_SUFFIX, ''));
  const matches = entries.filter((entry) => foldCase(entry.stem) === name || foldCase(entry.name) === name);
  const nearest = matches.filter(({ origin }) => origin === matches[0]?.origin);
  const byFile = nearest.filter(({ stem }) => foldCase(stem) === name);
  return byFile.length > 0 ? byFile : nearest;
}

/** Throws if the file is invalid, and does not fall back on another workflow of the same name. */
export function findWorkflow(project: Project, name: string): { file: string; workflow: Workflow } {
  const entries = listWorkflowFiles(project);
  const [entry, another] = workflowFilesNamed(entries, name);
  if (!entry) {
    const names = [...new Set(entries.map((known) => known.name))];
    const broken = entries.flatMap(({ loaded }) => (loaded instanceof InvalidFile ? [loaded.message] : []));
    const unknown = `No workflow is called ${name}.${didYouMean(name, names)} There are: ${names.join(', ')}.`;
    throw new BadInput([unknown, ...broken].join('\n'));
  }
  if (another) throw new BadInput(`Both ${entry.file} and ${another.file} are called ${name}. Rename or remove one.`);
  if (entry.loaded instanceof InvalidFile) throw entry.loaded;
  return { file: entry.file, workflow: entry.loaded };
}

/** Copies a workflow into the project under a new name, keeping its comments. Returns the new file's path. */
export function copyWorkflow(project: Project, name: string, from: string): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u.test(name) || YAML_SUFFIX.test(name)) {
    throw new BadInput(`A workflow cannot be called ${name}. Use letters, digits, - and _, with no .yml.`);
  }
  const copy = parseDocument(readText(findWorkflow(project, from).file) ?? '');
  copy.set('name', name);
  const folder = projectFolder(project);
  const taken = listDir(folder).find((item) => foldCase(item.name.replace(YAML_SUFFIX, '')) === foldCase(name));
  if (taken) throw new Refused(`${join(folder, taken.name)} already exists. Edit it, or choose another name.`);
  const file = join(folder, `${name}.yml`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, copy.toString({ lineWidth: 120, flowCollectionPadding: false }), { flag: 'wx' });
  return file;
}
