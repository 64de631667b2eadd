import { BadInput } from '../../shared/errors.ts';
import type { Problem } from '../../shared/problem.ts';
import { terminalSafe } from '../../shared/text.ts';
import { completeInstruction } from '../machine/state.ts';
import { type StepOutput, stepOutputs } from '../outputs.ts';
import type { RequirementContext } from '../requirements/context.ts';
import { readJsonOutput } from './json-file.ts';
import { isOutputWrittenByEngine, writeOutputInstruction } from './layout.ts';
import { hashCodeAndSpec, matchesOutputRecord, StepOutputStore } from './output-store.ts';
import { contractSchemaPath } from './pipeline-files.ts';
import { validateStepOutput } from './validate-output.ts';

const MAX_SHOWN = 10;
const MAX_MISTAKE_LENGTH = 400;

async function formatMistakes(mistakes: string[]): Promise<string> {
  const { maskSecrets } = await import('../../shared/secrets/mask.ts');
  const shown = await Promise.all(mistakes.slice(0, MAX_SHOWN).map((mistake) => maskSecrets(mistake)));
  const more = mistakes.length > MAX_SHOWN ? ['There are more mistakes than these.'] : [];
  return [...shown.map((mistake) => terminalSafe(mistake).slice(0, MAX_MISTAKE_LENGTH)), ...more].join(' ');
}

async function unmetOutput(output: StepOutput, context: RequirementContext): Promise<Problem | undefined> {
  const { inspector, step, state } = context;
  const { file, contract, agent } = output;
  const unmet = (fault: string, what?: string): Problem => ({
    problem: `Step ${step.id} needs ${file}, which ${fault}`,
    next: isOutputWrittenByEngine(step)
      ? completeInstruction(step)
      : `${writeOutputInstruction(output, what)}, following \`${contractSchemaPath(contract)}\``,
  });

  const json = readJsonOutput(inspector, file);
  if ('fault' in json) return unmet(`${json.fault}.`);

  const record = new StepOutputStore(inspector.project).readIfCurrent(file, state);
  if (!record || !(await matchesOutputRecord(json.text, record))) {
    const author = isOutputWrittenByEngine(step) ? 'the engine' : (agent?.name ?? 'a tool call');
    return unmet(`strut did not see ${author} write during this step. It sees writes only while workflow-gate is on.`);
  }

  try {
    const mistakes = await validateStepOutput(json.value, contract, inspector, state);
    if (mistakes.length > 0) return unmet(`breaks its contract. ${await formatMistakes(mistakes)}`, 'fix');
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    const problem = `Step ${step.id} needs the schema ${contract}, which ${error.message}`;
    return { problem, next: `ask the person to fix \`${contract}\`, or the workflow's \`require_contract\`` };
  }

  if (!Object.hasOwn(Object(json.value), 'verdict')) return undefined;
  const now = await hashCodeAndSpec(inspector);
  const changed = (['code', 'spec'] as const).filter((part) => record.subject?.[part] !== now[part]);
  if (changed.length === 0) return undefined;
  return unmet(`holds a verdict that is older than the ${changed.join(' and the ')}.`, 'review again, and write');
}

/** A problem for each output of the step that is missing, invalid, not by its agent, or older than what it reviews. */
export async function unmetContracts(context: RequirementContext): Promise<Problem[]> {
  const outputs = stepOutputs(context.step, context.state);
  return (await Promise.all(outputs.map((output) => unmetOutput(output, context)))).flatMap((unmet) => unmet ?? []);
}
