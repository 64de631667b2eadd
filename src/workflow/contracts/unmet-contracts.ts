import { BadInput } from '../../shared/errors.ts';
import type { Problem } from '../../shared/problem.ts';
import { terminalSafe } from '../../shared/text.ts';
import { completeInstruction } from '../machine/state.ts';
import { type StepOutput, stepOutputs } from '../outputs.ts';
import type { RequirementContext } from '../requirements/requirements.ts';
import { readJsonOutput } from './json-file.ts';
import { isOutputWrittenByEngine, writeOutputInstruction } from './layout.ts';
import { hashCodeAndSpec, matchesOutputRecord, StepOutputStore } from './output-store.ts';
import { contractSchemaPath } from './pipeline-files.ts';
import { validateStepOutput } from './validate-output.ts';

export { readStepOutput } from './read-outputs.ts';

const MAX_SHOWN = 10;
const MAX_MISTAKE_LENGTH = 400;

async function listed(mistakes: string[]): Promise<string> {
  const { maskSecrets } = await import('../../shared/secrets/mask.ts');
  const shown = await Promise.all(mistakes.slice(0, MAX_SHOWN).map((mistake) => maskSecrets(mistake)));
  const more = mistakes.length > MAX_SHOWN ? ['There are more mistakes than these.'] : [];
  return [...shown.map((mistake) => terminalSafe(mistake).slice(0, MAX_MISTAKE_LENGTH)), ...more].join(' ');
}

async function unmetOutput(
  output: StepOutput,
  { inspector: observer, step, state }: RequirementContext,
): Promise<Problem | undefined> {
  const { file, contract, agent } = output;
  const unmet = (fault: string, what?: string): Problem => ({
    problem: `Step ${step.id} needs ${file}, which ${fault}`,
    next: isOutputWrittenByEngine(step)
      ? completeInstruction(step)
      : `${writeOutputInstruction(output, what)}, following \`${contractSchemaPath(contract)}\``,
  });

  const reading = readJsonOutput(observer, file);
  if ('fault' in reading) return unmet(`${reading.fault}.`);

  const written = new StepOutputStore(observer.project).readIfCurrent(file, state);
  if (!written || !(await matchesOutputRecord(reading.text, written))) {
    const author = isOutputWrittenByEngine(step) ? 'the engine' : (agent?.name ?? 'a tool call');
    return unmet(
      `holds what strut did not see ${author} write during this step. It looks only while workflow-gate is on.`,
    );
  }

  try {
    const mistakes = await validateStepOutput(reading.value, contract, observer, state);
    if (mistakes.length > 0) return unmet(`breaks its contract. ${await listed(mistakes)}`, 'mend');
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    const problem = `Step ${step.id} needs the schema ${contract}, which ${error.message}`;
    return { problem, next: `ask the person to mend \`${contract}\`, or the workflow's \`require_contract\`` };
  }

  if (!Object.hasOwn(Object(reading.value), 'verdict')) return undefined;
  const now = await hashCodeAndSpec(observer);
  const changed = (['code', 'spec'] as const).filter((part) => written.subject?.[part] !== now[part]);
  if (changed.length === 0) return undefined;
  return unmet(`holds a verdict that is older than the ${changed.join(' and the ')}.`, 'review again, and write');
}

/** For each output of the step: missing, malformed, not by its agent, or older than what it judges. */
export async function unmetContracts(inquiry: RequirementContext): Promise<Problem[]> {
  const outputs = stepOutputs(inquiry.step, inquiry.state);
  return (await Promise.all(outputs.map((output) => unmetOutput(output, inquiry)))).flatMap((unmet) => unmet ?? []);
}
