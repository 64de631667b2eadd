// Adds the accepted proposals to the project's documents and rules.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import type { Problem } from '../base/problem.ts';
import type { Action } from '../workflow/action.ts';
import type { ActiveRun } from '../workflow/active-run.ts';
import type { Truth } from '../workflow/contracts/content.ts';
import { readJson } from '../workflow/contracts/json-file.ts';
import { contentOf } from '../workflow/contracts/outputs-so-far.ts';
import { mistakesIn } from '../workflow/contracts/table.ts';
import { planTruth } from '../workflow/contracts/truth-edits.ts';
import { type Output, outputsOf } from '../workflow/outputs.ts';

/** A person may have edited the file before approving it, and then it counts as they saw it. */
function accepted(running: ActiveRun, output: Output): unknown {
  const observer = running.observer();
  const isApproved = running.stored.state.decisions?.some(({ approved, files }) => approved && output.file in files);
  if (!isApproved) return contentOf(observer.project, output);
  const reading = readJson(observer, output.file);
  return 'value' in reading ? reading.value : null;
}

export const applyTruth: Action = async ({ project: { root }, running }) => {
  const { workflow, state } = running.stored;
  const problems: Problem[] = [];
  const changed: string[] = [];
  for (const step of workflow.steps.filter(({ completion }) => completion?.require_contract === 'truth')) {
    for (const output of outputsOf(step, state)) {
      const truth = accepted(running, output);
      const [mistake] = await mistakesIn(truth, 'truth', running.observer(), state);
      if (mistake)
        problems.push({ problem: `${output.file} cannot be applied. ${mistake}`, next: running.goingBack(step) });
      for (const [file, bytes] of mistake ? [] : planTruth(root, truth as Truth).files) {
        mkdirSync(dirname(join(root, file)), { recursive: true });
        await writeAtomically(join(root, file), bytes);
        changed.push(file);
      }
    }
  }
  return problems.length > 0 ? { problems } : { result: changed.join(', ') || undefined };
};
