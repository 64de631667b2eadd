// The files that the engine itself keeps in .pipeline/.
import { cpSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refused } from '../../base/errors.ts';
import { isTaken, listDir } from '../../base/files.ts';
import { describe } from '../../base/problem.ts';
import type { Project } from '../../project/project.ts';
import { excludeFromGit } from '../../repo/start-branch.ts';
import { mustNevers } from '../../specs/must-never.ts';
import { ensureStrutDir } from '../../store/folder.ts';
import type { Step } from '../definition/workflow.ts';
import { isOn, PIPELINE } from '../outputs.ts';
import type { Run } from '../run.ts';
import { DIFF, MUST_NEVER, possibleOutputs, REQUEST, SCHEMAS, usesPipeline } from './layout.ts';
import { keptFolder, Records } from './records.ts';
import { CONTRACT_SCHEMAS, isShipped } from './schemas.ts';

/** Formatters do not read `.git/info/exclude`, but they do read the settings that are nearest to a file. */
const TOOL_SETTINGS = {
  // Prettier then skips a file with no `@format` comment. Its JSON parser would not.
  '.prettierrc': { requirePragma: true, overrides: [{ files: '*', options: { parser: 'yaml' } }] },
  'biome.json': { root: false, formatter: { enabled: false }, linter: { enabled: false }, assist: { enabled: false } },
};

/** These are meant for later runs. */
const LASTING = ['runs', 'memory.md', 'backlog.md', ...Object.keys(TOOL_SETTINGS)];

const remove = ({ root }: Project, file: string): void => rmSync(join(root, file), { force: true, recursive: true });

/** A link that came with a clone must not lead strut to move or write files elsewhere. */
function ensureFolder({ root }: Project, folder: string): void {
  if (lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() === false) {
    const problem = `This workflow keeps its files in ${folder}/, but that is a file or a link.`;
    throw new Refused(describe({ problem, next: `move \`${folder}\` away, then run this command again` }));
  }
  mkdirSync(join(root, folder), { recursive: true });
}

/** Makes .pipeline/, hidden from git and from the project's formatters. */
export function preparePipelineFolder(project: Project): void {
  ensureFolder(project, PIPELINE);
  if (project.checkout) excludeFromGit(project.checkout.worktree, `/${PIPELINE}/`);
  for (const [name, settings] of Object.entries(TOOL_SETTINGS)) {
    const file = join(project.root, PIPELINE, name);
    if (!isTaken(file)) writeFileSync(file, `${JSON.stringify(settings, null, 2)}\n`);
  }
}

export function putFile(project: Project, file: string, text: string): void {
  ensureFolder(project, dirname(file));
  remove(project, file);
  writeFileSync(join(project.root, file), text);
}

const putRequest = (project: Project, { change }: Run): void =>
  change ? putFile(project, REQUEST, `${change.trimEnd()}\n`) : undefined;

/** At the start of a run: puts an earlier run's files out of sight, and writes request.md. */
export async function beginRunFiles(project: Project, run: Run): Promise<void> {
  if (!usesPipeline(run.workflow)) return;
  preparePipelineFolder(project);
  new Records(project).clear();
  const tracked = (await project.checkout?.worktree.git.fields(['ls-files', '-z', '--', PIPELINE])) ?? [];
  const staying = new Set([...LASTING, ...tracked.map((path) => path.split('/')[1])]);
  const archive = join(keptFolder(project, 'earlier-runs'), new Date().toISOString().replaceAll(':', '-'));
  ensureStrutDir(project.workspace.store.dir);
  for (const { name } of listDir(join(project.root, PIPELINE))) {
    if (staying.has(name)) continue;
    // A rename cannot cross file systems.
    cpSync(join(project.root, PIPELINE, name), join(archive, name), { recursive: true, verbatimSymlinks: true });
    remove(project, `${PIPELINE}/${name}`);
  }
  putRequest(project, run);
}

function mustNeverText(project: Project): string {
  const lines = mustNevers(project).map(({ id, text, file, line }) => `- ${id}: ${text} (${file}:${line})`);
  return `# MUST NEVER\n\n${lines.join('\n') || 'The rules of this project have no `MUST NEVER:` line.'}\n`;
}

/** As a step opens: removes its old outputs, and writes its schema and those of its inputs that the engine makes. */
export async function openStepFiles(project: Project, run: Run, step: Step): Promise<void> {
  if (!usesPipeline(run.workflow)) return;
  preparePipelineFolder(project);
  putRequest(project, run);

  const records = new Records(project);
  for (const { file } of possibleOutputs(step, run.state)) {
    // Opening a step again after a crash loses no work.
    if (records.fresh(file, run.state)) continue;
    remove(project, file);
    records.remove(file);
  }

  const { require_contract: contract = '', require_approval = [] } = step.completion ?? {};
  if (isShipped(contract))
    putFile(project, schemaFileOf(contract), `${JSON.stringify(CONTRACT_SCHEMAS[contract], null, 2)}\n`);

  if (isOn(run.state, ['trust'])) putFile(project, MUST_NEVER, mustNeverText(project));
  else remove(project, MUST_NEVER);

  if (![...(step.inputs ?? []), ...require_approval].includes(DIFF)) return;
  const { branchDiff } = await import('./branch-diff.ts');
  const { checkout } = project;
  putFile(project, DIFF, checkout ? await branchDiff(checkout) : 'There is no diff, as this is no git repository.\n');
}

/** Where an agent can read a contract's schema while its step is open, from the project root. */
export const schemaFileOf = (contract: string): string =>
  isShipped(contract) ? `${SCHEMAS}/${contract}.schema.json` : contract;
