// The JSON Schema of a policy file. The build writes it to schemas/ and compiles it into a validator.
import { stacksSchema } from './checks-schema.ts';
import { rulesSchema } from './custom-rules.ts';
import { FILE_CLASSES, MODES } from './policy.ts';
import { boolean, section, strings } from './schema-builders.ts';
import { SECTIONS } from './sections.ts';

interface Gate {
  id: string;
  description: string;
  mode?: string;
  options?: object;
}

const gateSchema = ({ description, mode, options }: Omit<Gate, 'id'>, additionalProperties = false) => ({
  description,
  default: mode,
  if: { type: ['object', 'null'] },
  // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
  then: { ...section(description, { mode: { enum: MODES }, ...options }), additionalProperties },
  else: { enum: MODES },
});

/** The schema accepts any id and options here. They are checked later, when the policy and the module load. */
const CUSTOM_GATE = {
  description: 'A rule or module of your own.',
  options: { optional: boolean('It is not an error if this machine lacks the gate.') },
};

const { tasks, ...otherSections } = SECTIONS;

export const policySchema = (gates: readonly Gate[]): object => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'strut policy',
  ...section('The contents of .strut.yml.', {
    gates: {
      ...section(
        'For each gate a mode, or a map of `mode` and options.',
        Object.fromEntries(gates.map((gate) => [gate.id, gateSchema(gate)])),
      ),
      additionalProperties: gateSchema(CUSTOM_GATE, true),
    },
    rules: rulesSchema(),
    stacks: stacksSchema(),
    files: section(
      'Globs that are tried before the built-in file classes.',
      Object.fromEntries(FILE_CLASSES.map((name) => [name, strings(`Files of class ${name}.`)])),
    ),
    ...otherSections,
    tasks,
  }),
});
