// Reads a module's NAME.cases.yml: a list of calls, each with the verdict that the module should give.
import { Ajv } from 'ajv';
import { EVENT_NAMES, type EventName } from '../../engine/event.ts';
import type { Verdict } from '../../engine/gate.ts';
import type { ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import { readYamlFile } from '../../shared/parsing/yaml-file.ts';

export interface ModuleCase {
  name: string;
  /** Committed on main before the call. */
  files?: Record<string, string>;
  branch?: string;
  options?: object;
  event?: EventName;
  bash?: string;
  write?: string;
  content?: string;
  /** The prompt, or the agent's last message. */
  text?: string;
  expect: Verdict['decision'];
  /** Text that the module's message must contain. */
  says?: string;
}

const text = { type: 'string' };
const path = {
  description: 'A path stays inside the scratch repository, and outside `.git`.',
  type: 'string',
  pattern: '^(?![/\\\\]|\\w:)(?!(?:.*[/\\\\])?(?:\\.\\.|\\.[gG][iI][tT])(?:[/\\\\]|$)).+$',
};

const KEYS: Record<keyof ModuleCase, object> = {
  name: text,
  files: { type: 'object', propertyNames: path, additionalProperties: text },
  branch: {
    description: 'A branch name has only letters, digits and `_./-`.',
    type: 'string',
    pattern: '^\\w[\\w./-]*$',
  },
  options: { type: 'object' },
  event: { enum: EVENT_NAMES },
  bash: text,
  write: text,
  content: text,
  text,
  expect: { enum: ['pass', 'warn', 'ask', 'deny'] },
  says: text,
};

const SCHEMA = {
  type: 'array',
  minItems: 1,
  items: { type: 'object', required: ['name', 'expect'], additionalProperties: false, properties: KEYS },
};

const findCasesWithoutOneCall = (cases: ModuleCase[]): ValidationIssue[] =>
  cases.flatMap(({ bash, write, event = 'PreToolUse' }, index) =>
    (bash && write) || (!bash && !write && event.includes('ToolUse'))
      ? { at: [index], message: 'A case needs one of `bash` and `write`, or an `event` such as Stop.' }
      : [],
  );

export const readModuleCases = (file: string): ModuleCase[] =>
  readYamlFile(file, new Ajv({ allErrors: true, verbose: true }).compile(SCHEMA), findCasesWithoutOneCall);
