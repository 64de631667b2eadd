// Puts ajv's errors into plain words.
import type { ErrorObject } from 'ajv';
import { didYouMean } from '../did-you-mean.ts';

export type KeyPath = Array<string | number>;

export interface ValidationIssue {
  at: KeyPath;
  message: string;
  /** The error is in the key, not in its value. */
  inKey?: boolean;
}

const TYPE_NAMES: Record<string, string> = {
  object: 'a mapping (`key: value` lines)',
  array: 'a list',
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  null: 'empty',
};

function describeValue(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return `\`${String(value).slice(0, 60)}\``;
}

function wrongType({ params, data }: ErrorObject): string {
  const types: string[] = [params.type].flat();
  const wanted = `must be ${types.map((type) => TYPE_NAMES[type]).join(' or ')}, but is ${describeValue(data)}.`;
  if (typeof data === 'object') return wanted;
  if (types.includes('string')) return `${wanted} Put it in quotes.`;
  return types.includes('array') ? `${wanted} Put it in [brackets].` : wanted;
}

const MESSAGES: Record<string, (error: ErrorObject) => string> = {
  type: wrongType,
  required: ({ params }) => `needs \`${params.missingProperty}\`.`,
  enum: ({ params: { allowedValues }, data }) =>
    `must be one of ${allowedValues.join(', ')}, but is ${describeValue(data)}.${didYouMean(String(data), allowedValues.map(String))}`,
  const: ({ params, data }) => `must be ${describeValue(params.allowedValue)}, but is ${describeValue(data)}.`,
  minItems: ({ params }) => (params.limit === 1 ? 'must not be empty.' : `needs at least ${params.limit} items.`),
  minLength: ({ params }) => (params.limit === 1 ? 'must not be empty.' : `needs at least ${params.limit} characters.`),
  pattern: ({ parentSchema, params, data }) =>
    `cannot be ${describeValue(data)}. ${parentSchema?.description ?? `It must match ${params.pattern}.`}`,
};

/** Formats a path as `steps[1].gate`. */
function formatKeyPath(at: KeyPath): string {
  const path = at.map((key) => (/^\d+$/.test(String(key)) ? `[${key}]` : `.${key}`)).join('');
  return path ? `\`${path.replace(/^\./, '')}\`` : 'The file';
}

function unknownKey(at: KeyPath, { params, parentSchema }: ErrorObject): ValidationIssue {
  const key: string = params.additionalProperty;
  const known = Object.keys(parentSchema?.properties ?? {});
  const help = didYouMean(key, known) || (known.length > 0 ? ` The keys here are ${known.join(', ')}.` : '');
  return { at: [...at, key], inKey: true, message: `Unknown key ${describeValue(key)}.${help}` };
}

function explain(error: ErrorObject): ValidationIssue {
  const at = error.instancePath
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  if (error.keyword === 'additionalProperties') return unknownKey(at, error);
  return { at, message: `${formatKeyPath(at)} ${MESSAGES[error.keyword]?.(error) ?? `${error.message}.`}` };
}

/** These keywords only say that a nested schema failed, and that error is reported too. */
const SUMMARIES = new Set(['if', 'anyOf', 'oneOf', 'propertyNames']);

export function explainSchemaErrors(errors: readonly ErrorObject[]): ValidationIssue[] {
  const specific = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
  const withChoices = new Set(specific.filter(({ keyword }) => keyword === 'enum').map((error) => error.instancePath));
  const useful = specific.filter(({ keyword, instancePath }) => keyword !== 'type' || !withChoices.has(instancePath));
  return (useful.length > 0 ? useful : errors).map(explain);
}
