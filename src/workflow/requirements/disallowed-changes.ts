// The real diff of a step, held against what the step may change.

import { activeOverrides, waiverFor } from '../../project/active-overrides.ts';
import { classifyChange } from '../../project/change-class.ts';
import { POLICY_FILE_NAMES } from '../../project/policy/load.ts';
import type { Project } from '../../project/project.ts';
import { workingStatePath } from '../../project/repo/docs-change.ts';
import { lstatFile, readFileOrLink } from '../../project/repo/file-state.ts';
import { supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { decodeUtf8, relativePosixPath } from '../../shared/files.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import type { WorkflowStep } from '../definition/workflow.ts';
import { goBackInstruction } from '../machine/state.ts';
import { loadStepSnapshot } from '../step-snapshot.ts';
import type { ClassifiedFile } from './patterns.ts';
import type { ProjectInspector } from './project-inspector.ts';
import { fileRulesForStep } from './step-rules.ts';

const GATE = 'workflow-gate';
const MAX_NAMED = 40;

/** A person has to agree to changes in these, and `strut init` writes some. */
const isSetUp = (path: string): boolean =>
  POLICY_FILE_NAMES.includes(path) ||
  /^\.claude\/settings[^/]*\.json$|^\.(github\/workflows|gitlab)\/secret-scan(-\d+)?\.yml$/.test(path);

/** What the gate lets through cannot then hold the step. */
async function gateIsLifted(project: Project): Promise<boolean> {
  const blocks = (project.policy.gates[GATE]?.mode ?? 'block') === 'block';
  return !blocks || Boolean(activeOverrides(project).off || (await waiverFor(project, GATE, [])));
}

/** Files changed during the step that none of `steps` may change. */
async function straysOf(observer: ProjectInspector, steps: WorkflowStep[]): Promise<ClassifiedFile[]> {
  const { project, run: stored } = observer;
  const { root, classOf } = project;
  if (steps.some(({ allow }) => !allow) || (await gateIsLifted(project))) return [];
  const start = await loadStepSnapshot(project);
  if (!start) return [];
  // A step that was reopened in passing is not to blame for the work of the one that it interrupted.
  const interrupted = stored.workflow.steps.filter(({ id }) => id === start.step);
  const rules = await Promise.all(
    [...new Set([...steps, ...interrupted])].map((step) => fileRulesForStep(step, observer)),
  );

  const strays: ClassifiedFile[] = [];
  const theirs = new Set([...((await project.checkout?.excludedFiles()) ?? []), ...(stored.included ?? [])]);
  const strutsOwn = [relativePosixPath(root, stored.file), workingStatePath(root)];
  for (const path of await start.changedPaths()) {
    if (isSetUp(path) || strutsOwn.includes(path) || theirs.has(path) || !start.hasContentFor(path)) continue;
    const textMatters = supportsInlineTests(path) || classOf(path) !== classOf(path, '#!');
    const stats = textMatters && lstatFile(root, path);
    const after = stats ? decodeUtf8(readFileOrLink(root, path, stats)) : undefined;
    const before = async () => decodeUtf8((await start.contentOf(path))?.bytes ?? new Uint8Array());
    const file = { path, ...(await classifyChange(classOf, path, before, after)) };
    if (!rules.some(({ allows }) => allows(file))) strays.push(file);
  }
  return strays;
}

/** The last step before this one that may change all these files. */
async function stepOwning(
  observer: ProjectInspector,
  step: WorkflowStep,
  files: ClassifiedFile[],
): Promise<WorkflowStep | undefined> {
  const { workflow, state } = observer.run;
  const done = workflow.steps.filter(({ id }) => id !== step.id && state.visits.some((visit) => visit.step === id));
  const rules = await Promise.all(done.map((earlier) => fileRulesForStep(earlier, observer)));
  return rules.findLast(({ allows }) => files.every(allows))?.step;
}

/**
 * `also` is a step that the run is going back to, which may keep what is its own to change. The gate saw no call make
 * these changes, so they may be the person's, and each way through keeps them.
 */
export async function disallowedChangeProblems(
  observer: ProjectInspector,
  step: WorkflowStep,
  also?: WorkflowStep,
): Promise<Problem[]> {
  const strays = await straysOf(observer, also ? [step, also] : [step]);
  if (strays.length === 0) return [];
  const paths = strays.map(({ path }) => path);
  const ours = new Set(await (await loadStepSnapshot(observer.project))?.filterChangedByRun(paths));
  const others = paths.filter((path) => !ours.has(path));
  const changed = (files: string[]) =>
    `${sample(files)} changed during step ${step.id}, which may change ${allowance(step)}. That may be the person's doing.`;
  const problems: Problem[] = [];
  if (others.length) {
    const words = others.slice(0, MAX_NAMED).map((path) => (path.startsWith('-') ? `./${path}` : path));
    const rest =
      others.length > MAX_NAMED ? ` and likewise for ${others.length - MAX_NAMED} more, or their folder` : '';
    const next = `${run('strut-workflow', 'exclude', ...words)}${rest}, which keeps the change and leaves it out of this run`;
    problems.push({ problem: changed(others), next });
  }
  if (ours.size) {
    const owner = await stepOwning(
      observer,
      step,
      strays.filter(({ path }) => ours.has(path)),
    );
    const ask =
      'ask the person what to do. To keep the change, they can type `strut waive workflow-gate --for 5m --reason WHY`';
    problems.push({ problem: changed([...ours]), next: owner ? goBackInstruction(owner.id) : ask });
  }
  return problems;
}

const allowance = (step: WorkflowStep): string => step.allow?.write.join(', ') || 'only its own files';
