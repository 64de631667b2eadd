import type { Project } from '../../project/project.ts';
import { changedFiles } from '../../project/repo/changed-files.ts';
import { type Problem, write } from '../../shared/problem.ts';
import { splitLines } from '../../shared/text.ts';
import { Checks } from '../checks/checks.ts';
import type { ScanOutput } from '../contracts/output-types.ts';
import { readOutputsByContract } from '../contracts/read-outputs.ts';
import { isUnder } from '../exclusions.ts';
import type { StepFailure } from '../machine/transitions.ts';
import { hasModifiers } from '../outputs.ts';
import { type SpecFinding, withLocation } from '../specs/finding.ts';
import { lintSpec } from '../specs/lint.ts';
import { renderTraceMatrix } from '../specs/render.ts';
import { readSpecFile } from '../specs/spec-files.ts';
import { misplacedRefactoring } from '../specs/spec-tasks.ts';
import { traceSpec } from '../specs/trace.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';
import { retakeStepSnapshot } from '../step-snapshot.ts';
import { maskForStorage } from '../workflow-run.ts';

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

/** Halts the run with the spec's open questions: its author could only guess them away. */
async function askPerson(project: Project, questions: SpecFinding[]): Promise<StepFailure> {
  const asked = questions.map(({ file, line }) => {
    const [first = '', ...rest] = splitLines(readSpecFile(project, file)).slice(line - 1);
    const marked = /\[\s*needs[\s_-]+clarification\s*:\s*([^\]]+)\]/i.exec([first, ...rest.slice(0, 5)].join(' '));
    return (marked?.[1] ?? first).trim();
  });
  const reason = await maskForStorage(`QUESTION: ${[...new Set(asked)].join('\n')}`);
  return { problem: reason, next: 'ask the person', sendBack: { route: 'halt', reason } };
}

export const specLintAction: StepAction = async (context) => {
  const { project, activeRun } = context;
  const { path, document, written } = await activeRun.inspector().spec();
  const { agent, completion } = activeRun.currentStep;
  // A scanner writes the spec only for a small change, and then gives its size.
  const scans = readOutputsByContract<ScanOutput>(project, activeRun.stored, 'scan');
  if (completion?.require_contract === 'scan' && scans.every(({ source_lines }) => source_lines === undefined))
    return {};
  if (!written) return { problems: completion?.require_spec ? [] : noSpecProblems(document) };
  await formatSpec(context, path);
  const { findings } = lintSpec(project, document);
  const questions = agent ? findings.filter(({ rule }) => rule === 'clarification') : [];
  if (questions.length) return { problems: [await askPerson(project, questions)] };
  return { problems: [...findings.map(withLocation), ...misplacedRefactoring(project, document)] };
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
