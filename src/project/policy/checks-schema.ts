// The shape of the `checks` and `stacks` keys. The built-in adapters are written in it too.
import { stringSchema } from './string-schema.ts';

/** In the order that `strut verify` runs them. */
export const CHECK_KINDS = ['fmt', 'lint', 'typecheck', 'test', 'build', 'securityscan', 'e2e'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** A command for the project's root, or `false` for none. */
export type CheckSettings = Partial<Record<CheckKind, string | false>> & { timeout_seconds: number };

/** Holds if any of these globs finds a file: any file (`true`), or one whose text matches the regular expression. */
export type FileCondition = Record<string, true | string>;

export interface StackRule {
  /** `{runner}` stands for the stack's runner, `{script}` for the script's name, `{file}` for the file to format. */
  run: string;
  when?: FileCondition;
  /** Run after a failure. If it fails too, the tool is missing. */
  probe?: string;
  /** Needs one of these `scripts` in package.json, with a text that matches `script_like`. */
  scripts?: string[];
  script_like?: string;
  /** Needs a script that runs `program` with arguments that match `like`. They fill `{args}`, less what `drop` matches. */
  call?: { program: string; like?: string; drop?: string };
  /** For `format`: globs of the files that it takes. */
  files?: string[];
}

/** The first rule that holds gives the command. */
export type StackRules = string | StackRule[];

export interface Stack {
  /** Globs of file names. Each folder that holds one is a project of this stack. */
  manifests: string[];
  /** Where this holds, a folder's commands take in the projects beneath it. */
  workspace?: FileCondition;
  /** The same, for a script whose text matches. */
  workspace_script?: string;
  /** The nearest folder, going up, in which a rule holds gives `{runner}`. */
  runners?: StackRule[];
  checks: Partial<Record<CheckKind, StackRules>>;
  format?: StackRule[];
}

const names = (description: string) => ({
  description,
  type: 'array',
  minItems: 1,
  items: stringSchema('A name or glob.'),
});
const map = (description: string, properties: object, required: string[] = []) => ({
  description,
  type: 'object',
  additionalProperties: false,
  required,
  properties,
});
const condition = (description: string) => ({
  description: `${description} Each key is a glob; its value is true, or a regular expression for the file's text.`,
  type: 'object',
  additionalProperties: { if: { type: 'string' }, else: { enum: [true] } },
});
const rule = map(
  'A command, and when it applies.',
  {
    run: stringSchema('The command.'),
    when: condition('It applies if any of these files is found.'),
    probe: stringSchema('Run after a failure. If it fails too, the tool is missing.'),
    files: names('For `format`: the files that it takes.'),
  },
  ['run'],
);
const rules = { description: 'A command, or rules of which the first that holds counts.', items: rule };
const forEachVerb = (schema: (verb: CheckKind) => object) =>
  Object.fromEntries(CHECK_KINDS.map((verb) => [verb, schema(verb)]));

export const checksSchemaProperties = () => ({
  ...(forEachVerb((verb) => ({
    description: `The command for \`strut verify ${verb}\`, run at the root, or false for none.`,
    type: ['string', 'boolean'],
    pattern: '\\S',
    if: { type: 'string' },
    else: { enum: [false] },
  })) as Record<CheckKind, object>),
  timeout_seconds: { description: 'How long one command may run.', type: 'integer', minimum: 1, maximum: 86_400 },
});

export const stacksSchema = () => ({
  description: 'Adapters by name. One with the name of a built-in stack replaces it.',
  type: ['object', 'null'],
  additionalProperties: map(
    'An adapter.',
    {
      manifests: names('Each folder that holds a file of such a name is a project of this stack.'),
      workspace: condition("A folder's commands take in the projects beneath it if any of these files is found."),
      checks: map(
        'A command for each verb.',
        forEachVerb(() => ({ ...rules, type: ['string', 'array'], pattern: '\\S' })),
      ),
      format: { ...rules, description: 'How the `format` module rewrites `{file}`.', type: 'array' },
    },
    ['manifests', 'checks'],
  ),
});
