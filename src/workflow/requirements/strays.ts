// The real diff of a step, held against what the step may change.
import { decode, pathFrom } from '../../base/files.ts';
import { type Problem, run } from '../../base/problem.ts';
import { sample } from '../../base/text.ts';
import { POLICY_NAMES } from '../../policy/load.ts';
import { natureOf } from '../../project/nature.ts';
import type { Project } from '../../project/project.ts';
import { standingOf, waiverFor } from '../../project/standing.ts';
import { workingStatePath } from '../../repo/docs-change.ts';
import { bytesAt, entryAt } from '../../repo/file-state.ts';
import { mayHoldTests } from '../../repo/inline-tests.ts';
import type { Step } from '../definition/workflow.ts';
import { goingBack } from '../machine/machine.ts';
import { stepStart } from '../step-start.ts';
import type { Observer } from './observer.ts';
import type { ClassedFile } from './patterns.ts';
import { rulesOf } from './step-rules.ts';

const GATE = 'workflow-gate';
const MAX_NAMED = 40;

/** A person has to agree to changes in these, and `strut init` writes some. */
const isSetUp = (path: string): boolean =>
  POLICY_NAMES.includes(path) ||
  /^\.claude\/settings[^/]*\.json$|^\.(github\/workflows|gitlab)\/secret-scan(-\d+)?\.yml$/.test(path);

/** What the gate lets through cannot then hold the step. */
async function gateIsLifted(project: Project): Promise<boolean> {
  const blocks = (project.policy.gates[GATE]?.mode ?? 'block') === 'block';
  return !blocks || Boolean(standingOf(project).off || (await waiverFor(project, GATE, [])));
}

/** Files changed during the step that none of `steps` may change. */
async function straysOf(observer: Observer, steps: Step[]): Promise<ClassedFile[]> {
  const { project, run: stored } = observer;
  const { root, classOf } = project;
  if (steps.some(({ allow }) => !allow) || (await gateIsLifted(project))) return [];
  const start = await stepStart(project);
  if (!start) return [];
  // A step that was reopened in passing is not to blame for the work of the one that it interrupted.
  const interrupted = stored.workflow.steps.filter(({ id }) => id === start.step);
  const rules = await Promise.all([...new Set([...steps, ...interrupted])].map((step) => rulesOf(step, observer)));

  const strays: ClassedFile[] = [];
  const theirs = new Set([...((await project.checkout?.excluded()) ?? []), ...(stored.included ?? [])]);
  const strutsOwn = [pathFrom(root, stored.file), workingStatePath(root)];
  for (const path of await start.changed()) {
    if (isSetUp(path) || strutsOwn.includes(path) || theirs.has(path) || !start.knows(path)) continue;
    const textMatters = mayHoldTests(path) || classOf(path) !== classOf(path, '#!');
    const stats = textMatters && entryAt(root, path);
    const after = stats ? decode(bytesAt(root, path, stats)) : undefined;
    const before = async () => decode((await start.contentOf(path))?.bytes ?? new Uint8Array());
    const file = { path, ...(await natureOf(classOf, path, before, after)) };
    if (!rules.some(({ allows }) => allows(file))) strays.push(file);
  }
  return strays;
}

/** The last step before this one that may change all these files. */
async function stepOwning(observer: Observer, step: Step, files: ClassedFile[]): Promise<Step | undefined> {
  const { workflow, state } = observer.run;
  const done = workflow.steps.filter(({ id }) => id !== step.id && state.visits.some((visit) => visit.step === id));
  const rules = await Promise.all(done.map((earlier) => rulesOf(earlier, observer)));
  return rules.findLast(({ allows }) => files.every(allows))?.step;
}

/**
 * `also` is a step that the run is going back to, which may keep what is its own to change. The gate saw no call make
 * these changes, so they may be the person's, and each way through keeps them.
 */
export async function unmetAllowance(observer: Observer, step: Step, also?: Step): Promise<Problem[]> {
  const strays = await straysOf(observer, also ? [step, also] : [step]);
  if (strays.length === 0) return [];
  const paths = strays.map(({ path }) => path);
  const ours = new Set(await (await stepStart(observer.project))?.runsWorkAmong(paths));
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
    problems.push({ problem: changed([...ours]), next: owner ? goingBack(owner.id) : ask });
  }
  return problems;
}

const allowance = (step: Step): string => step.allow?.write.join(', ') || 'only its own files';
