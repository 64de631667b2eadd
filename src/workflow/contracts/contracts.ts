import { BadInput } from '../../base/errors.ts';
import type { Problem } from '../../base/problem.ts';
import { inert } from '../../base/text.ts';
import { completing } from '../machine/machine.ts';
import { type Output, outputsOf } from '../outputs.ts';
import type { Inquiry } from '../requirements/requirements.ts';
import { readJson } from './json-file.ts';
import { isEngines, writing } from './layout.ts';
import { schemaFileOf } from './pipeline-files.ts';
import { isRecordOf, Records, subjectOf } from './records.ts';
import { mistakesIn } from './table.ts';

export { contentOf } from './outputs-so-far.ts';

const MAX_SHOWN = 10;
const MAX_MISTAKE_LENGTH = 400;

async function listed(mistakes: string[]): Promise<string> {
  const { maskSecrets } = await import('../../secrets/mask.ts');
  const shown = await Promise.all(mistakes.slice(0, MAX_SHOWN).map((mistake) => maskSecrets(mistake)));
  const more = mistakes.length > MAX_SHOWN ? ['There are more mistakes than these.'] : [];
  return [...shown.map((mistake) => inert(mistake).slice(0, MAX_MISTAKE_LENGTH)), ...more].join(' ');
}

async function unmetOutput(output: Output, { observer, step, state }: Inquiry): Promise<Problem | undefined> {
  const { file, contract, agent } = output;
  const unmet = (fault: string, what?: string): Problem => ({
    problem: `Step ${step.id} needs ${file}, which ${fault}`,
    next: isEngines(step) ? completing(step) : `${writing(output, what)}, following \`${schemaFileOf(contract)}\``,
  });

  const reading = readJson(observer, file);
  if ('fault' in reading) return unmet(`${reading.fault}.`);

  const written = new Records(observer.project).fresh(file, state);
  if (!written || !(await isRecordOf(reading.text, written))) {
    const author = isEngines(step) ? 'the engine' : (agent?.name ?? 'a tool call');
    return unmet(
      `holds what strut did not see ${author} write during this step. It looks only while workflow-gate is on.`,
    );
  }

  try {
    const mistakes = await mistakesIn(reading.value, contract, observer, state);
    if (mistakes.length > 0) return unmet(`breaks its contract. ${await listed(mistakes)}`, 'mend');
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    const problem = `Step ${step.id} needs the schema ${contract}, which ${error.message}`;
    return { problem, next: `ask the person to mend \`${contract}\`, or the workflow's \`require_contract\`` };
  }

  if (!Object.hasOwn(Object(reading.value), 'verdict')) return undefined;
  const now = await subjectOf(observer);
  const changed = (['code', 'spec'] as const).filter((part) => written.subject?.[part] !== now[part]);
  if (changed.length === 0) return undefined;
  return unmet(`holds a verdict that is older than the ${changed.join(' and the ')}.`, 'review again, and write');
}

/** For each output of the step: missing, malformed, not by its agent, or older than what it judges. */
export async function unmetContracts(inquiry: Inquiry): Promise<Problem[]> {
  const outputs = outputsOf(inquiry.step, inquiry.state);
  return (await Promise.all(outputs.map((output) => unmetOutput(output, inquiry)))).flatMap((unmet) => unmet ?? []);
}
