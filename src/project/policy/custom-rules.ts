// The policy key `rules`: gates that need no code.
import type { ValidationIssue } from '../../shared/parsing/schema-errors.ts';

/** What a rule or a module may be called. */
export const GATE_ID_PATTERN = /^[A-Za-z0-9][\w-]*$/;

/** Refusals under these name what is broken, which no waiver mends. */
export const NON_GATE_IDS = ['policy', 'git'];
/** Notices use `strut`, and the rest are on every object. */
export const RESERVED_IDS = [...NON_GATE_IDS, 'strut', ...Object.getOwnPropertyNames(Object.prototype)];

const RULE_MODES = ['block', 'ask', 'warn', 'off'] as const;

export interface CustomRule {
  id: string;
  paths?: string | string[];
  command?: string | string[];
  message: string;
  next?: string;
  mode?: (typeof RULE_MODES)[number];
  generated?: boolean;
}

const text = (description: string) => ({ description, type: 'string', pattern: '\\S' });

const oneOrMore = (description: string, pattern: string) => {
  const one = { description, type: 'string', pattern };
  return { ...one, type: ['string', 'array'], minItems: 1, items: one };
};

export const rulesSchema = () => ({
  description: "Gates that need no code. A project's add to the global ones.",
  type: ['array', 'null'],
  maxItems: 1000,
  items: {
    type: 'object',
    additionalProperties: false,
    required: ['id', 'message'],
    properties: {
      id: { ...text('An id is one word of letters, digits, `-` and `_`.'), pattern: GATE_ID_PATTERN.source },
      paths: oneOrMore(
        'Each glob starts at the project root, with no `/`, `~` or `..` before it, and has forward slashes.',
        '^(?!!?(?:/|~/|\\.\\./|[A-Za-z]:/|$))(?!.*\\\\[\\w*])\\S(?:.*\\S)?$',
      ),
      command: oneOrMore(
        'A prefix is a program and its first arguments, with no quotes, wildcards, variables or operators.',
        '^(?!\\s*\\w+=)(?=\\s*\\S)[^\'"`$*|&;<>()\\n]+\\n?$',
      ),
      message: text('It says what is wrong.'),
      next: text('It says what to do instead.'),
      mode: { description: '`ask` puts the call to the person.', enum: RULE_MODES, default: 'block' },
      generated: { description: 'Programs may change these paths, and commits may hold them.', type: 'boolean' },
    },
  },
});

/** What the schema cannot say. `taken` are the ids of the built-in gates. */
export function validateCustomRules(rules: CustomRule[], taken: string[]): ValidationIssue[] {
  return rules.flatMap(({ id, paths, command, generated }, index) => {
    const onlyExceptions = paths && [paths].flat().every((glob) => glob.startsWith('!'));
    const faults: [wrong: unknown, key: string, message: string][] = [
      [taken.includes(id), 'id', `strut already uses the id \`${id}\`. Choose another.`],
      [rules.findIndex((rule) => rule.id === id) < index, 'id', `An earlier rule has the id \`${id}\` too.`],
      [!paths && !command, 'id', `The rule \`${id}\` needs \`paths\` or \`command\`.`],
      [onlyExceptions, 'paths', 'Exceptions alone match nothing. Put `"**"` before them.'],
      [generated && !paths, 'generated', '`generated` needs `paths`.'],
    ];
    return faults.flatMap(([wrong, key, message]) => (wrong ? { at: ['rules', index, key], message } : []));
  });
}
