// Validates a step's output against a built-in contract, or against a JSON Schema in the project.
import type { ValidateFunction } from 'ajv';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput, errorMessage } from '../../shared/errors.ts';
import { explainSchemaErrors } from '../../shared/parsing/schema-errors.ts';
import type { WorkflowState } from '../machine/state.ts';
import type { ProjectInspector } from '../requirements/project-inspector.ts';
import { readJsonOutput } from './json-file.ts';
import { type ContractName, isBuiltInContract } from './schemas.ts';
import { SEMANTIC_CHECKS } from './semantic-checks.ts';

/** The build compiles these from the schemas. */
const VALIDATORS: Record<ContractName, () => Promise<{ default: ValidateFunction }>> = {
  scan: () => import('#validators/contracts/scan'),
  classification: () => import('#validators/contracts/classification'),
  intent: () => import('#validators/contracts/intent'),
  review: () => import('#validators/contracts/review'),
  'data-flow': () => import('#validators/contracts/data-flow'),
  truth: () => import('#validators/contracts/truth'),
  questions: () => import('#validators/contracts/questions'),
  readiness: () => import('#validators/contracts/readiness'),
};

const MAX_EXPLAINED = 100;

async function compileCustom(inspector: ProjectInspector, path: string): Promise<ValidateFunction> {
  const json = readJsonOutput(inspector, path);
  if ('fault' in json) throw new BadInput(`${json.fault}.${didYouMean(path, Object.keys(VALIDATORS))}`);
  const draft = String((json.value as { $schema?: unknown } | null)?.$schema);
  const Compiler = draft.includes('2020-12') ? (await import('ajv/dist/2020.js')).Ajv2020 : (await import('ajv')).Ajv;
  try {
    const ajv = new Compiler({ allErrors: true, verbose: true, strict: false, validateFormats: false });
    // With `$async`, the validator would return a promise, which is truthy and would count as a pass.
    return ajv.compile({ ...(json.value as object), $async: false });
  } catch (error) {
    throw new BadInput(`is no JSON Schema of draft 7 or 2020-12: ${errorMessage(error)}.`);
  }
}

/** Returns a message for each mistake. Throws `BadInput`, worded to follow the path, if a custom schema is unusable. */
export async function validateStepOutput(
  value: unknown,
  contract: string,
  inspector: ProjectInspector,
  state: WorkflowState,
): Promise<string[]> {
  const isBuiltIn = isBuiltInContract(contract);
  const validate = isBuiltIn ? (await VALIDATORS[contract]()).default : await compileCustom(inspector, contract);
  if (validate(value)) return (isBuiltIn && SEMANTIC_CHECKS[contract]?.(value as never, inspector, state)) || [];
  return explainSchemaErrors((validate.errors ?? []).slice(0, MAX_EXPLAINED)).map(({ at, message, inKey }) => {
    const parent = at.slice(0, -1).join('.');
    const place = inKey && at.length > 1 ? `In \`${parent.replace(/\.(\d+)/g, '[$1]')}\`: ` : '';
    // The messages are worded for YAML.
    return place + message.replace(/a mapping( \(`key: value` lines\))?/g, 'an object');
  });
}
