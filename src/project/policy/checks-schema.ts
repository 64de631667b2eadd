// The policy keys `checks` and `stacks`. The built-in stacks are written as a `Stack` too.
import { integer, object, type Schema, section, string } from './schema-builders.ts';

/** In the order that `strut verify` runs them. */
export const CHECK_KINDS = ['fmt', 'lint', 'typecheck', 'test', 'build', 'securityscan', 'e2e'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** Met if any of these globs finds a file: any file (`true`), or one whose text matches the regular expression. */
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
  /** Needs a script that runs `program` with arguments that match `like`. They fill `{args}`, without what `drop` matches. */
  call?: { program: string; like?: string; drop?: string };
  /** For `format`: globs of the files that it takes. */
  files?: string[];
}

/** The first rule that applies gives the command. */
export type StackRules = string | StackRule[];

export interface Stack {
  /** Globs of file names. Each folder that holds one is a project of this stack. */
  manifests: string[];
  /** If this is met, a folder's commands also cover the projects beneath it. */
  workspace?: FileCondition;
  /** Likewise if the text of the folder's script matches this regular expression. */
  workspace_script?: string;
  /** `{runner}` comes from the nearest folder, going up, in which one of these rules applies. */
  runners?: StackRule[];
  checks: Partial<Record<CheckKind, StackRules>>;
  format?: StackRule[];
}

const name = string('A name or glob.');
const names = (description: string) => ({ description, type: 'array', minItems: 1, items: name });
const condition = (description: string) => ({
  description: `${description} Each key is a glob; its value is true, or a regular expression for the file's text.`,
  type: 'object',
  additionalProperties: { if: { type: 'string' }, else: { enum: [true] } },
});
const rule = object(
  'A command, and when it applies.',
  {
    run: string('The command.'),
    when: condition('It applies if any of these files is found.'),
    probe: string('Run after a failure. If it fails too, the tool is missing.'),
    files: names('For `format`: the files that it takes.'),
  },
  ['run'],
);
const rules = { description: 'A command, or rules of which the first that applies is used.', items: rule };
const forEachKind = <Value>(schema: (kind: CheckKind) => Schema<Value>) =>
  Object.fromEntries(CHECK_KINDS.map((kind) => [kind, schema(kind)])) as Record<CheckKind, Schema<Value>>;

export const CHECKS_SECTION = section('Commands for `strut verify`, in place of those that it finds.', {
  ...forEachKind<string | false>((kind) => ({
    description: `The command for \`strut verify ${kind}\`, run at the root, or false for none.`,
    type: ['string', 'boolean'],
    pattern: '\\S',
    if: { type: 'string' },
    else: { enum: [false] },
  })),
  timeout_seconds: { ...integer('How long one command may run.', 1, 86_400), default: 1800 },
});

export const stacksSchema = () => ({
  description: 'Adapters by name. One with the name of a built-in stack replaces it.',
  type: ['object', 'null'],
  additionalProperties: object(
    'An adapter.',
    {
      manifests: names('Each folder that holds a file of such a name is a project of this stack.'),
      workspace: condition("A folder's commands cover the projects beneath it if any of these files is found."),
      checks: object(
        'A command for each kind of check.',
        forEachKind(() => ({ ...rules, type: ['string', 'array'], pattern: '\\S' })),
      ),
      format: { ...rules, description: 'How the `format` module rewrites `{file}`.', type: 'array' },
    },
    ['manifests', 'checks'],
  ),
});
