import { checksSchemaProperties, stacksSchema } from './checks-schema.ts';
import { rulesSchema } from './custom-rules.ts';
import { LOOP_SCHEMA_PROPERTIES } from './loop-settings.ts';
import { DEFAULT_SECTIONS, FILE_CLASSES, MODES, type PolicySections } from './policy.ts';
import { stringSchema } from './string-schema.ts';

interface Gate {
  id: string;
  description: string;
  options?: object;
}

const section = (description: string, properties: object) => ({
  description,
  type: ['object', 'null'],
  additionalProperties: false,
  properties,
});

const list = (description: string) => ({
  description,
  type: 'array',
  items: { type: 'string', minLength: 1, maxLength: 1000 },
});

const SECTIONS: {
  [Name in keyof PolicySections]: [description: string, keys: Record<keyof PolicySections[Name], object>];
} = {
  branches: [
    'Which branches are protected, and which need no spec.',
    {
      protected: list("Names or globs. The remote's default branch is always protected."),
      light: list('Prefixes of branches that need no spec while their change is small.'),
      light_lines: {
        description: 'Source lines that a light branch may add plus delete.',
        type: 'integer',
        minimum: 0,
      },
    },
  ],
  checks: ['Commands for `strut verify`, in place of those that it finds.', checksSchemaProperties()],
  classify: [
    'How the pipeline classifies a change by its paths. Tests, docs and specs never count.',
    {
      paths: {
        description: 'For each modifier, such as `trust`, the globs that switch it on.',
        type: ['object', 'null'],
        propertyNames: stringSchema('A modifier is one word, other than `reasons`.', '^(?!reasons$)[A-Za-z][\\w-]*$'),
        additionalProperties: list('Globs.'),
      },
      layers: section('Globs for each layer. A change to two or more is decomposed.', {
        database: list('Tried first.'),
        ui: list('Tried second.'),
        server: list('Tried last.'),
      }),
    },
  ],
  fleet: [
    'The S3 bucket through which several machines share claims.',
    {
      bucket: stringSchema('Its name. STRUT_S3_BUCKET goes over it.', '^[\\w.-]+$'),
      endpoint: stringSchema(
        "The URL of a server other than Amazon's. AWS_ENDPOINT_URL goes over it.",
        '^https?://[^@\\s]+$',
      ),
      region: stringSchema('Its region. AWS_REGION goes over it.'),
      project: stringSchema("This project's name in the bucket, in place of its remote's URL."),
      prefix: stringSchema('The folder in the bucket that strut keeps to.', '^(\\w[\\w.-]*/)*\\w[\\w.-]*/?$'),
      lease_seconds: {
        description: 'How long a claim outlives its last heartbeat.',
        type: 'integer',
        minimum: 1,
        maximum: 604_800,
      },
    },
  ],
  specs: [
    'Where specs live.',
    {
      folders: list('Folders that hold one subfolder or Markdown file for each spec.'),
      documents: list("Names that a spec folder's main file may have."),
      security_rules: list('Globs of the files whose `MUST NEVER:` lines each need a test under trust.'),
    },
  ],
  loop: ['How `strut loop` runs.', LOOP_SCHEMA_PROPERTIES],
  resident: [
    'The warm process that makes hooks quick. Verdicts are the same without it.',
    {
      enabled: { description: 'Whether it answers hook calls.', type: 'boolean' },
      idle_minutes: {
        description: 'How long it waits for a call before it exits. Only the global policy counts.',
        type: 'number',
        exclusiveMinimum: 0,
      },
    },
  ],
  retention: [
    'How much history strut keeps. Only the global policy counts.',
    {
      days: { description: 'How long entries, check results and saved copies stay.', type: 'integer', minimum: 1 },
      log_mb: { description: 'MiB of audit log, past which its oldest files go.', type: 'integer', minimum: 32 },
    },
  ],
  tasks: [
    'Where task lists live. The first one that holds a task counts.',
    {
      in_spec: list("Names of a task list in the branch's spec folder."),
      files: list('Task lists for a branch whose spec has none, from the project root.'),
      lapse_minutes: { description: 'How long a claim lasts with no write.', type: 'number', exclusiveMinimum: 0 },
    },
  ],
};

function withDefaults(name: keyof PolicySections, keys: Record<string, object>): object {
  const defaults: Record<string, unknown> = DEFAULT_SECTIONS[name];
  return Object.fromEntries(Object.entries(keys).map(([key, schema]) => [key, { ...schema, default: defaults[key] }]));
}

const gateSchema = ({ description, options }: Gate) => ({
  description,
  if: { type: ['object', 'null'] },
  // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
  then: section(description, { mode: { enum: MODES }, ...options }),
  else: { enum: MODES },
});

/** Its id and its options are checked as the policy and the module load. */
function ownGateSchema(): object {
  const optional = { description: 'It is no error if this machine lacks the gate.', type: 'boolean' };
  const schema = gateSchema({ id: '', description: 'A rule or module of your own.', options: { optional } });
  Object.assign(schema.then, { additionalProperties: true });
  return schema;
}

export const policySchema = (gates: readonly Gate[]): object => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'strut policy',
  ...section('The contents of .strut.yml.', {
    gates: {
      ...section(
        'For each gate a mode, or a map of `mode` and options.',
        Object.fromEntries(gates.map((gate) => [gate.id, gateSchema(gate)])),
      ),
      additionalProperties: ownGateSchema(),
    },
    rules: rulesSchema(),
    stacks: stacksSchema(),
    files: section(
      'Globs that are tried before the built-in file classes.',
      Object.fromEntries(FILE_CLASSES.map((name) => [name, list(`Files of class ${name}.`)])),
    ),
    ...Object.fromEntries(
      Object.entries(SECTIONS).map(([name, [description, keys]]) => [
        name,
        section(description, withDefaults(name as keyof PolicySections, keys)),
      ]),
    ),
  }),
});
