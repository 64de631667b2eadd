// The `apply-truth` action: adds the accepted proposals to the project's documents and rules.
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

/** An approved file is read from disk, as the person may have edited it before approving it. */
function acceptedProposals(activeRun: ActiveRun, output: StepOutput): unknown {
  const inspector = activeRun.inspector();
  const isApproved = activeRun.stored.state.decisions?.some(({ approved, files }) => approved && output.file in files);
  if (!isApproved) return readStepOutput(inspector.project, output);
  const parsed = readJsonOutput(inspector, output.file);
  return 'value' in parsed ? parsed.value : null;
}

export const applyTruthAction: StepAction = async ({ project: { root }, activeRun }) => {
  const { workflow, state } = activeRun.stored;
  const problems: Problem[] = [];
  const changed: string[] = [];
  for (const step of workflow.steps.filter(({ completion }) => completion?.require_contract === 'truth')) {
    for (const output of stepOutputs(step, state)) {
      const truth = acceptedProposals(activeRun, output);
      const [error] = await validateStepOutput(truth, 'truth', activeRun.inspector(), state);
      const next = activeRun.goBackInstruction(step);
      if (error) problems.push({ problem: `${output.file} cannot be applied. ${error}`, next });
      for (const [file, bytes] of error ? [] : planTruthEdits(root, truth as TruthOutput).files) {
        mkdirSync(dirname(join(root, file)), { recursive: true });
        await writeAtomically(join(root, file), bytes);
        changed.push(file);
      }
    }
  }
  return problems.length > 0 ? { problems } : { result: changed.join(', ') || undefined };
};
