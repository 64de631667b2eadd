// Gathers the facts that the state machine decides on.

import type { Project } from '../project/project.ts';
import { changedFiles } from '../project/repo/changed-files.ts';
import { fitsLightSize } from '../project/repo/light-branch.ts';
import { sha256 } from '../shared/hash.ts';
import { getOwnProperty } from '../shared/own-property.ts';
import { formatReviewFinding } from './actions/published-text.ts';
import type { ActiveRun } from './active-run.ts';
import type { ReviewOutput } from './contracts/output-types.ts';
import { modifiersForPaths } from './contracts/path-modifiers.ts';
import { readStepOutput } from './contracts/read-outputs.ts';
import { SHORT } from './machine/short-path.ts';
import type { StepFacts } from './machine/transitions.ts';
import { hasModifiers, stepOutputs } from './outputs.ts';
import { approvalPatterns, hashMatchingFiles } from './requirements/approved-files.ts';
import { SPEC_PLACEHOLDER } from './requirements/patterns.ts';
import { maskForStorage } from './workflow-run.ts';

/** For each modifier, the changed paths that switch it on. Empty if no step of the workflow `sets` modifiers. */
export async function modifiersFromDiff(project: Project, { stored }: ActiveRun): Promise<Record<string, string[]>> {
  const asksForModifiers = stored.workflow.steps.some(({ sets }) => sets);
  const paths = ((asksForModifiers && (await changedFiles(project.checkout))) || []).map(({ path }) => path);
  return modifiersForPaths(project, paths);
}

/** Whether the change has grown past the short path: the scanner could only estimate it. */
export async function hasOutgrownShortPath({ checkout }: Project, { stored }: ActiveRun, paths: object) {
  if (!checkout || !hasModifiers(stored.state, [SHORT])) return false;
  return Object.keys(paths).length > 0 || !(await fitsLightSize(checkout));
}

function blockingFindings({ findings }: ReviewOutput): string[] {
  const blocking = findings.filter(({ severity }) => severity === 'critical' || severity === 'high');
  return (blocking.length ? blocking : findings).map(formatReviewFinding);
}

/** Reads the current step's output files, which must already have met their contracts. */
export async function readVerdictsAndModifiers(project: Project, { currentStep, stored }: ActiveRun) {
  const verdicts: StepFacts['verdicts'] = [];
  const sets: Record<string, boolean> = {};
  for (const output of stepOutputs(currentStep, stored.state)) {
    const content = readStepOutput(project, output);
    const { verdict, summary, open_questions, caveats } = content;
    // If the run halts, the reason is all that the person sees, so it includes the questions, caveats and findings.
    const findings = output.contract === 'review' ? blockingFindings(content as ReviewOutput) : [];
    const points = [open_questions, caveats, findings].flat().filter((point) => typeof point === 'string');
    const reason = [`${output.file} says ${verdict}. ${summary ?? ''}`.trim(), ...points].join('\n- ');
    if (typeof verdict === 'string') verdicts.push({ verdict, reason: await maskForStorage(reason) });
    for (const [name, value] of Object.entries(content)) {
      if (typeof value === 'boolean' && (currentStep.sets === 'all' || currentStep.sets?.includes(name)))
        sets[name] = getOwnProperty(sets, name) || value;
    }
  }
  return { verdicts, sets };
}

/** Hashes of the current code and spec, for a step that changes them, judges them or can send the run back. */
export async function currentWorkHashes(activeRun: ActiveRun): Promise<Partial<StepFacts>> {
  const { on_fail, completion, agent } = activeRun.currentStep;
  if (!agent && !on_fail && !completion?.require_contract && !completion?.require_proof) return {};
  const inspector = activeRun.inspector();
  const codeHash = await inspector.checks().codeHash();
  const spec = hashMatchingFiles(inspector, await approvalPatterns(inspector, [`${SPEC_PLACEHOLDER}/`]));
  const hashBeforeTruth = await inspector.codeHashWithoutTruthFiles();
  return { codeHash, hashBeforeTruth, fingerprint: sha256(codeHash + JSON.stringify(spec)) };
}
