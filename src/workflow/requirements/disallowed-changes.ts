// Compares the files that really changed during a step with those that its `allow.write` permits.

import { activeOverrides, waiverFor } from '../../project/active-overrides.ts';
import { classifyChange } from '../../project/change-class.ts';
import { POLICY_FILE_NAMES } from '../../project/policy/load.ts';
import type { Project } from '../../project/project.ts';
import type { FileVersions } from '../../project/repo/changed-files.ts';
import { workingStatePath } from '../../project/repo/docs-change.ts';
import { lstatFile, readFileOrLink } from '../../project/repo/file-state.ts';
import { supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { isTaskOfKind } from '../../project/repo/tasks/task-kind.ts';
import { decodeUtf8, relativePosixPath } from '../../shared/files.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import { changesTestConfig } from '../checks/test-config/change.ts';
import type { WorkflowStep } from '../definition/workflow.ts';
import { goBackInstruction, type RunTask } from '../machine/state.ts';
import { loadStepSnapshot } from '../step-snapshot.ts';
import { behaviourInDocsTask } from './docs-task.ts';
import type { ClassifiedFile } from './patterns.ts';
import type { ProjectInspector } from './project-inspector.ts';
import { fileRulesForStep } from './step-rules.ts';

const GATE = 'workflow-gate';
const MAX_NAMED = 40;

/** These need no place in `allow.write`: changes to them need a person's consent anyway, and `strut init` writes some. */
const isConfigFile = (path: string): boolean =>
  POLICY_FILE_NAMES.includes(path) ||
  /^\.claude\/settings[^/]*\.json$|^\.(github\/workflows|gitlab)\/secret-scan(-\d+)?\.yml$/.test(path);

/** If the gate is off, waived or only warns, the changes that it let through must not block the step. */
async function isGateInactive(project: Project): Promise<boolean> {
  const blocks = (project.policy.gates[GATE]?.mode ?? 'block') === 'block';
  return !blocks || Boolean(activeOverrides(project).off || (await waiverFor(project, GATE, [])));
}

function textOnDisk(root: string, path: string): string | undefined {
  const stats = lstatFile(root, path);
  return stats && decodeUtf8(readFileOrLink(root, path, stats));
}

/** Files changed during the step that none of `steps` may change. */
async function findDisallowed(inspector: ProjectInspector, steps: WorkflowStep[]): Promise<ClassifiedFile[]> {
  const { project, run: stored } = inspector;
  const { root, classOf } = project;
  if (steps.some(({ allow }) => !allow) || (await isGateInactive(project))) return [];
  const snapshot = await loadStepSnapshot(project);
  if (!snapshot) return [];
  // If an earlier step was reopened in the middle of a later one, that later step's changes are allowed too.
  const interrupted = stored.workflow.steps.filter(({ id }) => id === snapshot.step);
  const rules = await Promise.all([...steps, ...interrupted].map((step) => fileRulesForStep(step, inspector)));

  const disallowed: ClassifiedFile[] = [];
  const personsFiles = new Set([...((await project.checkout?.excludedFiles()) ?? []), ...(stored.included ?? [])]);
  const strutFiles = [relativePosixPath(root, stored.file), workingStatePath(root)];
  for (const path of await snapshot.changedPaths()) {
    if (strutFiles.includes(path) || personsFiles.has(path) || !snapshot.hasContentFor(path)) continue;
    const before = async () => decodeUtf8((await snapshot.contentOf(path))?.bytes ?? new Uint8Array());
    const touchesTestConfig = await changesTestConfig(project, path, before, async () => textOnDisk(root, path) ?? '');
    const textMatters = supportsInlineTests(path) || classOf(path) !== classOf(path, '#!');
    const after = textMatters ? textOnDisk(root, path) : undefined;
    const kind = isConfigFile(path) ? {} : await classifyChange(classOf, path, before, after);
    const file = { path, ...kind, touchesTestConfig };
    if (!rules.some(({ allows }) => allows(file))) disallowed.push(file);
  }
  return disallowed;
}

/** The source that a `[docs]` task has changed in more than its comments. Its branch's proof may not ask about that. */
export async function docsTaskProblems(inspector: ProjectInspector, task: RunTask | undefined): Promise<Problem[]> {
  const { project, checkout } = inspector;
  if (!checkout || !task || !isTaskOfKind(task, 'docs') || (await isGateInactive(project))) return [];
  const snapshot = await loadStepSnapshot(project);
  if (!snapshot) return [];
  const personsFiles = await checkout.excludedFiles();
  const files: FileVersions[] = [];
  for (const path of await snapshot.changedPaths()) {
    if (project.classOf(path) !== 'source' || personsFiles.has(path) || !snapshot.hasContentFor(path)) continue;
    const before = decodeUtf8((await snapshot.contentOf(path))?.bytes ?? new Uint8Array()) ?? '';
    files.push({ path, before, after: textOnDisk(project.root, path) ?? '' });
  }
  return behaviourInDocsTask(checkout, task, files, (paths) => run('strut', 'restore', ...paths));
}

/** The last step before this one that may change all these files. */
async function stepAllowing(inspector: ProjectInspector, step: WorkflowStep, files: ClassifiedFile[]) {
  const { workflow, state } = inspector.run;
  const done = workflow.steps.filter(({ id }) => id !== step.id && state.visits.some((visit) => visit.step === id));
  const rules = await Promise.all(done.map((earlier) => fileRulesForStep(earlier, inspector)));
  return rules.findLast(({ allows }) => files.every(allows))?.step;
}

/**
 * The gate saw no tool call make these changes, so they may be the person's, and no advice here discards them.
 * `also` is a step that the run is going back to: changes that it allows are not reported.
 */
export async function disallowedChangeProblems(
  inspector: ProjectInspector,
  step: WorkflowStep,
  also?: WorkflowStep,
): Promise<Problem[]> {
  const disallowed = await findDisallowed(inspector, also ? [step, also] : [step]);
  if (disallowed.length === 0) return [];
  const paths = disallowed.map(({ path }) => path);
  const changedByRun = new Set(await (await loadStepSnapshot(inspector.project))?.filterChangedByRun(paths));
  const others = paths.filter((path) => !changedByRun.has(path));
  const allowed = step.allow?.write.join(', ') || 'only its own files';
  const isFrozen = (path: string) => disallowed.some((file) => file.path === path && file.touchesTestConfig);
  const limit = (files: string[]) => (files.some(isFrozen) ? ', but not how the tests run' : '');
  const changed = (files: string[]) =>
    `${sample(files)} changed during step ${step.id}, which may change ${allowed}${limit(files)}. The person may have made this change.`;
  const problems: Problem[] = [];
  if (others.length) {
    const words = others.slice(0, MAX_NAMED).map((path) => (path.startsWith('-') ? `./${path}` : path));
    const more = others.length - MAX_NAMED;
    const rest = more > 0 ? ` and likewise for ${more} more, or their folder` : '';
    const next = `${run('strut-workflow', 'exclude', ...words)}${rest}, which keeps the change and leaves it out of this run`;
    problems.push({ problem: changed(others), next });
  }
  if (changedByRun.size) {
    const files = disallowed.filter(({ path }) => changedByRun.has(path));
    const owner = await stepAllowing(inspector, step, files);
    const ask =
      'ask the person what to do. To keep the change, they can type `strut waive workflow-gate --for 5m --reason WHY`';
    problems.push({ problem: changed([...changedByRun]), next: owner ? goBackInstruction(owner.id) : ask });
  }
  return problems;
}
