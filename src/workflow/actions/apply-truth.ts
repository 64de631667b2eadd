// Adds the accepted proposals to the project's documents and rules.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import type { Problem } from '../../shared/problem.ts';
import type { ActiveRun } from '../active-run.ts';
import { readJsonOutput } from '../contracts/json-file.ts';
import type { TruthOutput } from '../contracts/output-types.ts';
import { readStepOutput } from '../contracts/read-outputs.ts';
import { planTruthEdits } from '../contracts/truth-edits.ts';
import { validateStepOutput } from '../contracts/validate-output.ts';
import { type StepOutput, stepOutputs } from '../outputs.ts';
import type { StepAction } from '../step-action.ts';

/** A person may have edited the file before approving it, and then it counts as they saw it. */
function accepted(running: ActiveRun, output: StepOutput): unknown {
  const observer = running.inspector();
  const isApproved = running.stored.state.decisions?.some(({ approved, files }) => approved && output.file in files);
  if (!isApproved) return readStepOutput(observer.project, output);
  const reading = readJsonOutput(observer, output.file);
  return 'value' in reading ? reading.value : null;
}

export const applyTruthAction: StepAction = async ({ project: { root }, activeRun: running }) => {
  const { workflow, state } = running.stored;
  const problems: Problem[] = [];
  const changed: string[] = [];
  for (const step of workflow.steps.filter(({ completion }) => completion?.require_contract === 'truth')) {
    for (const output of stepOutputs(step, state)) {
      const truth = accepted(running, output);
      const [mistake] = await validateStepOutput(truth, 'truth', running.inspector(), state);
      if (mistake)
        problems.push({
          problem: `${output.file} cannot be applied. ${mistake}`,
          next: running.goBackInstruction(step),
        });
      for (const [file, bytes] of mistake ? [] : planTruthEdits(root, truth as TruthOutput).files) {
        mkdirSync(dirname(join(root, file)), { recursive: true });
        await writeAtomically(join(root, file), bytes);
        changed.push(file);
      }
    }
  }
  return problems.length > 0 ? { problems } : { result: changed.join(', ') || undefined };
};
