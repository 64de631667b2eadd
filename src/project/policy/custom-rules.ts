// The policy key `rules`: gates that need no code.

import type { ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import { boolean, object, type Schema, string, type ValueOf } from './schema-builders.ts';

/** What a rule or a module may be called. */
export const GATE_ID_PATTERN = /^[A-Za-z0-9][\w-]*$/;

/** Refusals use these ids when the policy or git is broken. They are not gates, and cannot be waived. */
export const NON_GATE_IDS = ['policy', 'git'];
/** Also reserved: `strut`, which notices use, and the keys of Object.prototype. */
export const RESERVED_IDS = [...NON_GATE_IDS, 'strut', ...Object.getOwnPropertyNames(Object.prototype)];

const RULE_MODES = ['block', 'ask', 'warn', 'off'] as const;

function oneOrMore(description: string, pattern: string): Schema<string | string[]> {
  return { description, type: ['string', 'array'], pattern, minItems: 1, items: string(description, pattern) };
}

const mode: Schema<(typeof RULE_MODES)[number]> = { description: '`ask` lets the person decide.', enum: RULE_MODES };

const RULE_KEYS = {
  id: string('An id is one word of letters, digits, `-` and `_`.', GATE_ID_PATTERN.source),
  paths: oneOrMore(
    'Each glob starts at the project root, with no `/`, `~` or `..` before it, and has forward slashes.',
    '^(?!!?(?:/|~/|\\.\\./|[A-Za-z]:/|$))(?!.*\\\\[\\w*])\\S(?:.*\\S)?$',
  ),
  command: oneOrMore(
    'A prefix is a program and its first arguments, with no quotes, wildcards, variables or operators.',
    '^(?!\\s*\\w+=)(?=\\s*\\S)[^\'"`$*|&;<>()\\n]+\\n?$',
  ),
  message: string('It says what is wrong.'),
  next: string('It says what to do instead.'),
  mode: { ...mode, default: 'block' },
  generated: boolean('Programs may change these paths, and commits may hold them.'),
};
const RULE = object(undefined, RULE_KEYS, ['id', 'message']);

export type CustomRule = ValueOf<typeof RULE>;

export const rulesSchema = () => ({
  description: "Gates that need no code. A project's rules are added to the global ones.",
  type: ['array', 'null'],
  maxItems: 1000,
  items: RULE,
});

/** Finds the errors that the schema cannot express. `reservedIds` includes the ids of the built-in gates. */
export function validateCustomRules(rules: CustomRule[], reservedIds: string[]): ValidationIssue[] {
  return rules.flatMap(({ id, paths, command, generated }, index) => {
    const onlyExceptions = paths && [paths].flat().every((glob) => glob.startsWith('!'));
    const checks: [fails: unknown, key: string, message: string][] = [
      [reservedIds.includes(id), 'id', `strut already uses the id \`${id}\`. Choose another.`],
      [rules.findIndex((rule) => rule.id === id) < index, 'id', `An earlier rule has the id \`${id}\` too.`],
      [!paths && !command, 'id', `The rule \`${id}\` needs \`paths\` or \`command\`.`],
      [onlyExceptions, 'paths', 'Exceptions alone match nothing. Put `"**"` before them.'],
      [generated && !paths, 'generated', '`generated` needs `paths`.'],
    ];
    return checks.flatMap(([fails, key, message]) => (fails ? { at: ['rules', index, key], message } : []));
  });
}
