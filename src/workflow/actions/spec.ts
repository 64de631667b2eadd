import { changedFiles } from '../../project/repo/changed-files.ts';
import { type Problem, write } from '../../shared/problem.ts';
import { Checks } from '../checks/checks.ts';
import { isUnder } from '../exclusions.ts';
import { hasModifiers } from '../outputs.ts';
import { withLocation } from '../specs/finding.ts';
import { lintSpec } from '../specs/lint.ts';
import { renderTraceMatrix } from '../specs/render.ts';
import { traceSpec } from '../specs/trace.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';
import { retakeStepSnapshot } from '../step-snapshot.ts';

const noSpecProblems = (document: string): Problem[] => [
  { problem: 'The run has no spec.', next: write(document, 'EARS requirements and their acceptance criteria') },
];

/** Formats the spec before its approval. The format check covers it too, and afterwards no agent may change it. */
async function formatSpec({ project, activeRun }: StepActionContext, folder: string): Promise<void> {
  const checks = new Checks(project);
  if (!(await checks.commandsFor('fmt')).length) return;
  const changed = (await changedFiles(project.checkout)) ?? [];
  const specFiles = changed.filter(({ path, deleted }) => !deleted && isUnder(folder, path));
  // If the formatter is not installed, the project's format check reports that later.
  for (const { path } of specFiles) await checks.format(path).catch(() => {});
  if (specFiles.length) await retakeStepSnapshot(project, activeRun.step.id);
}

export const specLintAction: StepAction = async (context) => {
  const { project, activeRun } = context;
  const { path, document, written } = await activeRun.inspector().spec();
  if (written) await formatSpec(context, path);
  if (written) return { problems: lintSpec(project, document).findings.map(withLocation) };
  return { problems: activeRun.currentStep.completion?.require_spec ? [] : noSpecProblems(document) };
};

export const traceAction: StepAction = async ({ project, activeRun, print }) => {
  const { document, written } = await activeRun.inspector().spec();
  if (!written) return { problems: noSpecProblems(document) };
  const traced = await traceSpec(project, document, { trust: hasModifiers(activeRun.stored.state, ['trust']) });
  print(`${renderTraceMatrix(traced)}\n`);
  // If the step requires the test check, that requirement already reports tests that have not passed.
  const isRequired = activeRun.currentStep.completion?.require_checks?.includes('test');
  return { problems: traced.gaps.filter((gap) => !(isRequired && gap === traced.unproven)) };
};
