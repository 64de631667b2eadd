// Gathers what the state machine is to decide on.

import type { Project } from '../project/project.ts';
import { changedFiles } from '../project/repo/changed-files.ts';
import { sha256 } from '../shared/hash.ts';
import { getOwnProperty } from '../shared/own-property.ts';
import type { ActiveRun } from './active-run.ts';
import { modifiersForPaths } from './contracts/path-modifiers.ts';
import { readStepOutput } from './contracts/unmet-contracts.ts';
import type { StepFacts } from './machine/transitions.ts';
import { stepOutputs } from './outputs.ts';
import { approvalPatterns, hashMatchingFiles } from './requirements/approved-files.ts';

/** Paths in the branch's real diff that call for a modifier which some step waits on. */
export async function modifiersFromDiff(project: Project, { stored }: ActiveRun): Promise<Record<string, string[]>> {
  const asksForModifiers = stored.workflow.steps.some(({ sets }) => sets);
  const changed = (asksForModifiers && (await changedFiles(project.checkout))) || [];
  return modifiersForPaths(
    project,
    changed.map(({ path }) => path),
  );
}

/** For a step whose contracts have been met. */
export async function readVerdictsAndModifiers(
  project: Project,
  { currentStep: current, stored }: ActiveRun,
): Promise<Pick<StepFacts, 'verdicts' | 'sets'>> {
  const outputs = stepOutputs(current, stored.state).map((output) => ({
    ...output,
    content: readStepOutput(project, output),
  }));
  const verdicts = outputs.flatMap(({ file, content: { verdict, summary, open_questions, caveats } }) => {
    // The reason is all that a person sees of a halt.
    const points = [open_questions, caveats].flat().filter((point) => typeof point === 'string');
    const reason = [`${file} says ${verdict}. ${summary ?? ''}`.trim(), ...points].join('\n- ');
    return typeof verdict === 'string' ? [{ verdict, reason }] : [];
  });
  for (const said of verdicts) said.reason = await (await import('../shared/secrets/mask.ts')).maskSecrets(said.reason);
  const sets: Record<string, boolean> = {};
  for (const [name, value] of outputs.flatMap(({ content }) => Object.entries(content))) {
    if (typeof value === 'boolean' && (current.sets === 'all' || current.sets?.includes(name)))
      sets[name] = getOwnProperty(sets, name) || value;
  }
  return { verdicts, sets };
}

/** The code and the spec as they are, for a step that judges them. */
export async function currentWorkHashes(
  running: ActiveRun,
): Promise<Pick<StepFacts, 'codeHash' | 'hashBeforeTruth' | 'fingerprint'>> {
  const { on_fail, completion } = running.currentStep;
  if (!on_fail && !completion?.require_contract) return {};
  const observer = running.inspector();
  const codeHash = await observer.checks().codeHash();
  const spec = hashMatchingFiles(observer, await approvalPatterns(observer, ['{spec}/']));
  return {
    codeHash,
    hashBeforeTruth: await observer.codeHashWithoutTruthFiles(),
    fingerprint: sha256(codeHash + JSON.stringify(spec)),
  };
}
