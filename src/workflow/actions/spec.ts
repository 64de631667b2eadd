import { changedFiles } from '../../project/repo/changed-files.ts';
import { isWithin } from '../../shared/files.ts';
import { type Problem, write } from '../../shared/problem.ts';
import { Checks } from '../checks/checks.ts';
import { hasModifiers } from '../outputs.ts';
import { withLocation } from '../specs/finding.ts';
import { lintSpec } from '../specs/lint.ts';
import { renderTraceMatrix } from '../specs/render.ts';
import { traceSpec } from '../specs/trace.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';
import { saveStepSnapshot } from '../step-snapshot.ts';

const unwritten = (document: string): Problem[] => [
  { problem: 'The run has no spec.', next: write(document, 'EARS requirements and their acceptance criteria') },
];

/** The project's format check covers the spec too, and once a person has approved that, no agent may touch it. */
async function formatSpec({ project, activeRun: running }: StepActionContext, folder: string): Promise<void> {
  const checks = new Checks(project);
  if (!(await checks.commandsFor('fmt')).length) return;
  const changed = (await changedFiles(project.checkout)) ?? [];
  const prose = changed.filter(({ path, deleted }) => !deleted && isWithin(`/${folder}`, `/${path}`));
  // Without its formatter installed, the project's own check says so later.
  for (const { path } of prose) await checks.format(path).catch(() => {});
  if (prose.length) await saveStepSnapshot(await project.workspace.reopen(project), running.currentStep.id);
}

export const specLintAction: StepAction = async (context) => {
  const { project, activeRun: running } = context;
  const { path, document, written } = await running.inspector().spec();
  if (written) await formatSpec(context, path);
  if (written) return { problems: lintSpec(project, document).findings.map(withLocation) };
  return { problems: running.currentStep.completion?.require_spec ? [] : unwritten(document) };
};

export const traceAction: StepAction = async ({ project, activeRun: running, print }) => {
  const { document, written } = await running.inspector().spec();
  if (!written) return { problems: unwritten(document) };
  const traced = await traceSpec(project, document, { trust: hasModifiers(running.stored.state, ['trust']) });
  print(`${renderTraceMatrix(traced)}\n`);
  // The step's own requirement would say the same of the tests' result.
  const isRequired = running.currentStep.completion?.require_checks?.includes('test');
  return { problems: traced.gaps.filter((gap) => !(isRequired && gap === traced.unproven)) };
};
