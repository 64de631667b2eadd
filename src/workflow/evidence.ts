// Gathers what the state machine is to decide on.

import { sha256 } from '../base/hash.ts';
import { own } from '../base/own.ts';
import type { Project } from '../project/project.ts';
import type { ActiveRun } from './active-run.ts';
import { contentOf } from './contracts/contracts.ts';
import { pathModifiers } from './contracts/path-modifiers.ts';
import type { Evidence } from './machine/transitions.ts';
import { outputsOf } from './outputs.ts';
import { approvalPatterns, digestsOf } from './requirements/approved-files.ts';

/** Paths in the branch's real diff that call for a modifier which some step waits on. */
export async function touchedPaths(project: Project, { stored }: ActiveRun): Promise<Record<string, string[]>> {
  const asksForModifiers = stored.workflow.steps.some(({ sets }) => sets);
  const changed = (asksForModifiers && (await project.checkout?.changedFiles())) || [];
  return pathModifiers(
    project,
    changed.map(({ path }) => path),
  );
}

/** For a step whose contracts have been met. */
export async function saidIn(
  project: Project,
  { current, stored }: ActiveRun,
): Promise<Pick<Evidence, 'verdicts' | 'sets'>> {
  const outputs = outputsOf(current, stored.state).map((output) => ({
    ...output,
    content: contentOf(project, output),
  }));
  const verdicts = outputs.flatMap(({ file, content: { verdict, summary, open_questions, caveats } }) => {
    // The reason is all that a person sees of a halt.
    const points = [open_questions, caveats].flat().filter((point) => typeof point === 'string');
    const reason = [`${file} says ${verdict}. ${summary ?? ''}`.trim(), ...points].join('\n- ');
    return typeof verdict === 'string' ? [{ verdict, reason }] : [];
  });
  for (const said of verdicts) said.reason = await (await import('../secrets/mask.ts')).maskSecrets(said.reason);
  const sets: Record<string, boolean> = {};
  for (const [name, value] of outputs.flatMap(({ content }) => Object.entries(content))) {
    if (typeof value === 'boolean' && (current.sets === 'all' || current.sets?.includes(name)))
      sets[name] = own(sets, name) || value;
  }
  return { verdicts, sets };
}

/** The code and the spec as they are, for a step that judges them. */
export async function workSeen(
  running: ActiveRun,
): Promise<Pick<Evidence, 'codeHash' | 'hashBeforeTruth' | 'fingerprint'>> {
  const { on_fail, completion } = running.current;
  if (!on_fail && !completion?.require_contract) return {};
  const observer = running.observer();
  const codeHash = await observer.checks().codeHash();
  const spec = digestsOf(observer, await approvalPatterns(observer, ['{spec}/']));
  return {
    codeHash,
    hashBeforeTruth: await observer.hashBeforeTruth(),
    fingerprint: sha256(codeHash + JSON.stringify(spec)),
  };
}
