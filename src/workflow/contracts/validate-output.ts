// Each shipped contract is one row: the validator that the build compiled from its schema, and any further check.
import type { ValidateFunction } from 'ajv';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput, errorMessage } from '../../shared/errors.ts';
import { explainSchemaErrors } from '../../shared/parsing/schema-errors.ts';
import type { WorkflowState } from '../machine/state.ts';
import type { ProjectInspector } from '../requirements/project-inspector.ts';
import { readJsonOutput } from './json-file.ts';
import { type ContractName, isBuiltInContract } from './schemas.ts';
import {
  checkIntent,
  checkQuestions,
  checkReadiness,
  checkReview,
  checkScan,
  checkTruth,
  type SemanticCheck,
} from './semantic-checks.ts';

interface Contract {
  validator(): Promise<{ default: ValidateFunction }>;
  check?: SemanticCheck<never>;
}

const CONTRACTS: Record<ContractName, Contract> = {
  scan: { validator: () => import('#validators/contracts/scan'), check: checkScan },
  classification: { validator: () => import('#validators/contracts/classification') },
  intent: { validator: () => import('#validators/contracts/intent'), check: checkIntent },
  review: { validator: () => import('#validators/contracts/review'), check: checkReview },
  'data-flow': { validator: () => import('#validators/contracts/data-flow') },
  truth: { validator: () => import('#validators/contracts/truth'), check: checkTruth },
  questions: { validator: () => import('#validators/contracts/questions'), check: checkQuestions },
  readiness: { validator: () => import('#validators/contracts/readiness'), check: checkReadiness },
};

const MAX_EXPLAINED = 100;

async function compileOwn(observer: ProjectInspector, path: string): Promise<ValidateFunction> {
  const reading = readJsonOutput(observer, path);
  if ('fault' in reading) throw new BadInput(`${reading.fault}.${didYouMean(path, Object.keys(CONTRACTS))}`);
  const draft = String((reading.value as { $schema?: unknown } | null)?.$schema);
  const Compiler = draft.includes('2020-12') ? (await import('ajv/dist/2020.js')).Ajv2020 : (await import('ajv')).Ajv;
  try {
    const ajv = new Compiler({ allErrors: true, verbose: true, strict: false, validateFormats: false });
    // An asynchronous validator answers with a promise, which would read as a pass.
    return ajv.compile({ ...(reading.value as object), $async: false });
  } catch (error) {
    throw new BadInput(`is no JSON Schema of draft 7 or 2020-12: ${errorMessage(error)}.`);
  }
}

/** One sentence for each. Throws `BadInput`, to follow the schema's path, where a project's own cannot be used. */
export async function validateStepOutput(
  value: unknown,
  contract: string,
  observer: ProjectInspector,
  state: WorkflowState,
): Promise<string[]> {
  const row = isBuiltInContract(contract) ? CONTRACTS[contract] : undefined;
  const validate = row ? (await row.validator()).default : await compileOwn(observer, contract);
  if (validate(value)) return row?.check?.(value as never, observer, state) ?? [];
  const mistakes = explainSchemaErrors((validate.errors ?? []).slice(0, MAX_EXPLAINED));
  return mistakes.map(({ at, message, inKey }) => {
    const place =
      inKey && at.length > 1
        ? `In \`${at
            .slice(0, -1)
            .join('.')
            .replace(/\.(\d+)/g, '[$1]')}\`: `
        : '';
    return place + message.replace(/a mapping( \(`key: value` lines\))?/g, 'an object');
  });
}
