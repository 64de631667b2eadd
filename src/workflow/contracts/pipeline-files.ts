// The files that the engine itself keeps in .pipeline/.
import { cpSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { excludeFromGit } from '../../project/repo/start-branch.ts';
import { ensureStrutDir } from '../../project/store/state-folders.ts';
import { Refused } from '../../shared/errors.ts';
import { entryExists, listDir } from '../../shared/files.ts';
import { formatProblem } from '../../shared/problem.ts';
import type { WorkflowStep } from '../definition/workflow.ts';
import { hasModifiers, PIPELINE_DIR } from '../outputs.ts';
import { readMustNeverRules } from '../specs/must-never.ts';
import type { WorkflowRun } from '../workflow-run.ts';
import { DIFF_FILE, MUST_NEVER_FILE, possibleOutputs, REQUEST_FILE, SCHEMAS_DIR, usesPipelineDir } from './layout.ts';
import { projectStateDir, StepOutputStore } from './output-store.ts';
import { CONTRACT_SCHEMAS, isBuiltInContract } from './schemas.ts';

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
    throw new Refused(formatProblem({ problem, next: `move \`${folder}\` away, then run this command again` }));
  }
  mkdirSync(join(root, folder), { recursive: true });
}

/** Makes .pipeline/, hidden from git and from the project's formatters. */
export function preparePipelineFolder(project: Project): void {
  ensureFolder(project, PIPELINE_DIR);
  if (project.checkout) excludeFromGit(project.checkout.worktree, `/${PIPELINE_DIR}/`);
  for (const [name, settings] of Object.entries(TOOL_SETTINGS)) {
    const file = join(project.root, PIPELINE_DIR, name);
    if (!entryExists(file)) writeFileSync(file, `${JSON.stringify(settings, null, 2)}\n`);
  }
}

export function writePipelineFile(project: Project, file: string, text: string): void {
  ensureFolder(project, dirname(file));
  remove(project, file);
  writeFileSync(join(project.root, file), text);
}

const putRequest = (project: Project, { change }: WorkflowRun): void =>
  change ? writePipelineFile(project, REQUEST_FILE, `${change.trimEnd()}\n`) : undefined;

/** At the start of a run: puts an earlier run's files out of sight, and writes request.md. */
export async function prepareRunFiles(project: Project, run: WorkflowRun): Promise<void> {
  if (!usesPipelineDir(run.workflow)) return;
  preparePipelineFolder(project);
  new StepOutputStore(project).clear();
  const tracked = (await project.checkout?.worktree.git.fields(['ls-files', '-z', '--', PIPELINE_DIR])) ?? [];
  const staying = new Set([...LASTING, ...tracked.map((path) => path.split('/')[1])]);
  const archive = join(projectStateDir(project, 'earlier-runs'), new Date().toISOString().replaceAll(':', '-'));
  ensureStrutDir(project.store.dir);
  for (const { name } of listDir(join(project.root, PIPELINE_DIR))) {
    if (staying.has(name)) continue;
    // A rename cannot cross file systems.
    cpSync(join(project.root, PIPELINE_DIR, name), join(archive, name), { recursive: true, verbatimSymlinks: true });
    remove(project, `${PIPELINE_DIR}/${name}`);
  }
  putRequest(project, run);
}

function mustNeverText(project: Project): string {
  const lines = readMustNeverRules(project).map(({ id, text, file, line }) => `- ${id}: ${text} (${file}:${line})`);
  return `# MUST NEVER\n\n${lines.join('\n') || 'The rules of this project have no `MUST NEVER:` line.'}\n`;
}

/** As a step opens: removes its old outputs, and writes its schema and those of its inputs that the engine makes. */
export async function prepareStepFiles(project: Project, run: WorkflowRun, step: WorkflowStep): Promise<void> {
  if (!usesPipelineDir(run.workflow)) return;
  preparePipelineFolder(project);
  putRequest(project, run);

  const records = new StepOutputStore(project);
  for (const { file } of possibleOutputs(step, run.state)) {
    // Opening a step again after a crash loses no work.
    if (records.readIfCurrent(file, run.state)) continue;
    remove(project, file);
    records.remove(file);
  }

  const { require_contract: contract = '', require_approval = [] } = step.completion ?? {};
  if (isBuiltInContract(contract))
    writePipelineFile(
      project,
      contractSchemaPath(contract),
      `${JSON.stringify(CONTRACT_SCHEMAS[contract], null, 2)}\n`,
    );

  if (hasModifiers(run.state, ['trust'])) writePipelineFile(project, MUST_NEVER_FILE, mustNeverText(project));
  else remove(project, MUST_NEVER_FILE);

  if (![...(step.inputs ?? []), ...require_approval].includes(DIFF_FILE)) return;
  const { branchDiff } = await import('./branch-diff.ts');
  const { checkout } = project;
  writePipelineFile(
    project,
    DIFF_FILE,
    checkout ? await branchDiff(checkout) : 'There is no diff, as this is no git repository.\n',
  );
}

/** Where an agent can read a contract's schema while its step is open, from the project root. */
export const contractSchemaPath = (contract: string): string =>
  isBuiltInContract(contract) ? `${SCHEMAS_DIR}/${contract}.schema.json` : contract;
