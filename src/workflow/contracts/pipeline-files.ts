// Writes and clears the files that strut itself keeps in .pipeline/.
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
import {
  DIFF_FILE,
  MUST_NEVER_FILE,
  PROOF_FILE,
  possibleOutputs,
  REQUEST_FILE,
  SCHEMAS_DIR,
  usesPipelineDir,
} from './layout.ts';
import { projectStateDir, StepOutputStore } from './output-store.ts';
import { CONTRACT_SCHEMAS, isBuiltInContract } from './schemas.ts';

/** Formatters do not read `.git/info/exclude`, but they do read the settings that are nearest to a file. */
const TOOL_SETTINGS = {
  // Prettier then skips a file with no `@format` comment. Its JSON parser would not.
  '.prettierrc': { requirePragma: true, overrides: [{ files: '*', options: { parser: 'yaml' } }] },
  'biome.json': { root: false, formatter: { enabled: false }, linter: { enabled: false }, assist: { enabled: false } },
};

/** Files that are not archived when a new run starts. */
const KEPT_BETWEEN_RUNS = ['runs', 'memory.md', 'backlog.md', ...Object.keys(TOOL_SETTINGS)];

/** How many items of each of the proof's lists a reviewer is given. */
const MAX_PROOF_ITEMS = 100;

const jsonText = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const remove = ({ root }: Project, file: string): void => rmSync(join(root, file), { force: true, recursive: true });

/** Refuses a symbolic link, which a cloned repository could use to make strut move or write files elsewhere. */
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
    if (!entryExists(file)) writeFileSync(file, jsonText(settings));
  }
}

export function writePipelineFile(project: Project, file: string, text: string): void {
  ensureFolder(project, dirname(file));
  remove(project, file);
  writeFileSync(join(project.root, file), text);
}

const writeRequest = (project: Project, { change }: WorkflowRun): void =>
  change ? writePipelineFile(project, REQUEST_FILE, `${change.trimEnd()}\n`) : undefined;

/** At the start of a run: moves the previous run's files into strut's own folder, and writes request.md. */
export async function prepareRunFiles(project: Project, run: WorkflowRun): Promise<void> {
  if (!usesPipelineDir(run.workflow)) return;
  preparePipelineFolder(project);
  new StepOutputStore(project).clear();
  const tracked = (await project.checkout?.worktree.git.fields(['ls-files', '-z', '--', PIPELINE_DIR])) ?? [];
  const kept = new Set([...KEPT_BETWEEN_RUNS, ...tracked.map((path) => path.split('/')[1])]);
  const archive = join(projectStateDir(project, 'earlier-runs'), new Date().toISOString().replaceAll(':', '-'));
  ensureStrutDir(project.store.dir);
  for (const { name } of listDir(join(project.root, PIPELINE_DIR))) {
    if (kept.has(name)) continue;
    // A rename cannot cross file systems.
    cpSync(join(project.root, PIPELINE_DIR, name), join(archive, name), { recursive: true, verbatimSymlinks: true });
    remove(project, `${PIPELINE_DIR}/${name}`);
  }
  writeRequest(project, run);
}

function mustNeverText(project: Project): string {
  const lines = readMustNeverRules(project).map(({ id, text, file, line }) => `- ${id}: ${text} (${file}:${line})`);
  return `# MUST NEVER\n\n${lines.join('\n') || 'The rules of this project have no `MUST NEVER:` line.'}\n`;
}

async function writeProof(project: Project): Promise<void> {
  const proof = await new (await import('../proof/proofs.ts')).Proofs(project).latest();
  if (!proof) return remove(project, PROOF_FILE);
  const { renderProof } = await import('../actions/render-proof.ts');
  writePipelineFile(project, PROOF_FILE, `${await renderProof(proof, MAX_PROOF_ITEMS)}\n`);
}

/** When a step opens: removes its old outputs, and writes its schema and the inputs that strut generates. */
export async function prepareStepFiles(project: Project, run: WorkflowRun, step: WorkflowStep): Promise<void> {
  if (!usesPipelineDir(run.workflow)) return;
  preparePipelineFolder(project);
  writeRequest(project, run);

  const records = new StepOutputStore(project);
  for (const { file } of possibleOutputs(step)) {
    // Keep an output that was written during this step, so that reopening the step after a crash loses no work.
    if (records.readIfCurrent(file, run.state)) continue;
    remove(project, file);
    records.remove(file);
  }

  const { require_contract: contract = '', require_approval = [] } = step.completion ?? {};
  if (isBuiltInContract(contract))
    writePipelineFile(project, contractSchemaPath(contract), jsonText(CONTRACT_SCHEMAS[contract]));

  if (hasModifiers(run.state, ['trust'])) writePipelineFile(project, MUST_NEVER_FILE, mustNeverText(project));
  else remove(project, MUST_NEVER_FILE);

  if (step.inputs?.includes(PROOF_FILE)) await writeProof(project);

  if (![...(step.inputs ?? []), ...require_approval].includes(DIFF_FILE)) return;
  const { branchDiff } = await import('./branch-diff.ts');
  const diff = project.checkout && (await branchDiff(project.checkout));
  writePipelineFile(project, DIFF_FILE, diff ?? 'There is no diff, as this is not a git repository.\n');
}

/** Where an agent can read a contract's schema while its step is open, from the project root. */
export const contractSchemaPath = (contract: string): string =>
  isBuiltInContract(contract) ? `${SCHEMAS_DIR}/${contract}.schema.json` : contract;
