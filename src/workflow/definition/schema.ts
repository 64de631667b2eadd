// biome-ignore-all lint/suspicious/noThenProperty: it is a JSON Schema keyword
// The workflow format. The build compiles it into a validator and publishes it in schemas/.
import { CHECK_KINDS } from '../../project/policy/checks-schema.ts';
import type { Fields, Infer, InferFields, Schema } from './typed-schema.ts';

/** The actions that strut performs itself when a step is completed. */
export const STEP_ACTION_NAMES = [
  'checks',
  'spec-lint',
  'trace',
  'classify',
  'branch',
  'commit',
  'open-pr',
  'apply-truth',
] as const;

const mapping = <F extends Fields, Key extends keyof F = never>(
  description: string,
  properties: F,
  required: Key[] = [],
): Schema<Partial<InferFields<F>> & Pick<InferFields<F>, Key>> => ({
  description,
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

const text = (description: string): Schema<string> => ({ description, type: 'string' });
const label = (description: string): Schema<string> => ({ ...text(description), minLength: 1, maxLength: 200 });
const flag = (description: string): Schema<boolean> => ({ description, type: 'boolean' });
const count = (description: string): Schema<number> => ({ description, type: 'integer', minimum: 1 });
const amount = (description: string): Schema<number> => ({ description, type: 'number', exclusiveMinimum: 0 });
const oneOf = <const T extends string>(values: readonly T[]): Schema<T> => ({ enum: values });
const list = <T>(description: string, items: Schema<T>): Schema<T[]> => ({ description, type: 'array', items });
const strings = (description: string) => list<string>(description, { type: 'string', minLength: 1, maxLength: 1000 });
const modifiers = (description: string) => list(description, label('A modifier.'));
const steps = <T>(maxItems: number, items: Schema<T>): Schema<T[]> => ({ type: 'array', minItems: 1, maxItems, items });

/** Unlike `anyOf`, this reports only the errors of the form that was meant. */
const either = <A, B>(type: string, matching: Schema<A>, otherwise: Schema<B>): Schema<A | B> => ({
  if: { type },
  then: matching,
  else: otherwise,
});

const oneOrMore = <T>(description: string, item: Schema<T>): Schema<T | T[]> => ({
  description,
  ...either<T[], T>('array', { type: 'array', items: item, minItems: 1 }, item),
});

const require_git = flag('The project is a git repository.');
const require_spec = flag('The branch has a spec with text beyond its template.');
const require_files = strings(
  "Paths or globs from the project root, each of which must match a file. {spec} is the branch's spec folder.",
);
const require_checks = list(
  '`strut verify` saw these pass on the current code. Only test must have a command.',
  oneOf(CHECK_KINDS),
);
const require_proof = flag('`strut prove` holds for the current code. It needs git and a test command to apply.');

const when = modifiers('Modifiers that must all be on. A task has first_task, docs_task, tests_task or refactor_task.');
const unless = modifiers('Modifiers that must all be off.');

export const agent = either(
  'string',
  label("A subagent's name."),
  mapping('A subagent.', { name: label('Its name.'), model: label('Such as haiku, sonnet or opus.'), when, unless }, [
    'name',
  ]),
);

export const route = either(
  'string',
  oneOf(['halt']),
  mapping(
    'Sends the run back.',
    {
      goto: label('This step, or an earlier one.'),
      rounds: { ...count('How often, before the run halts for a person. 3 if left out.'), minimum: 0 },
      sets: label('A modifier that is on until this step is passed.'),
    },
    ['goto'],
  ),
);

const position = {
  after: label('With `extends`: the step that this one follows.'),
  before: label('With `extends`: the step that this one comes before.'),
};

export const step = mapping(
  'One step. Steps run in order.',
  {
    id: label('The name by which commands refer to this step. It must be unique.'),
    name: text('A title for people.'),
    description: text('What to do in this step. It is shown when the step starts.'),
    ...position,
    when,
    unless,
    agent: oneOrMore('Who does the step. Each writes a contract file of its own.', agent),
    inputs: strings('Files for the agent to read. `strut-workflow next` lists those that exist.'),
    gate: mapping('Until this is met, source cannot change and the step cannot be completed.', {
      require_step: {
        description: 'The id of an earlier step, or a list of them.',
        type: ['string', 'array'],
        items: { type: 'string' },
      } as Schema<string | string[]>,
      require_git,
      require_spec,
      require_files,
      require_checks,
      require_proof,
      require_review: flag('The last review that passed was of the current code.'),
    }),
    allow: mapping(
      'What this step may do. Without it, everything.',
      { write: strings('Globs or file classes (source, test, spec, docs, other) that this step may change.') },
      ['write'],
    ),
    commands: strings('Command prefixes, such as `npm run deploy`, that are held back until this step and its gate.'),
    run: oneOrMore('What strut itself does when the step is completed.', oneOf(STEP_ACTION_NAMES)),
    completion: mapping('What `strut-workflow complete` asks for.', {
      require_git,
      require_spec,
      require_files,
      require_changed: strings('Globs or file classes, each of which must match a file that changed on the branch.'),
      require_failing: flag('`strut verify test` saw the changed tests fail, where those of the base did not.'),
      require_checks,
      require_proof,
      require_contract: label('The built-in contract, or JSON Schema path, that the output in .pipeline/ matches.'),
      require_approval: {
        ...strings("A person approved these paths, folders or globs as they are now. spec is the branch's spec."),
        minItems: 1,
      },
    }),
    sets: either('string', oneOf(['all']), modifiers("Boolean fields of the step's contract that become modifiers.")),
    on_verdict: {
      description: 'Where each verdict other than a pass leads.',
      type: 'object',
      additionalProperties: route,
    } as Schema<Record<string, Infer<typeof route>>>,
    on_fail: route,
    on_reject: label("The step that a person's rejection reopens, unless they name another."),
  },
  ['id'],
);

export const group = mapping(
  'Steps that are repeated for each open task, or done once where there is none.',
  {
    id: label('Names the group.'),
    ...position,
    for_each: mapping(
      'The tasks, and the steps.',
      {
        from: label('A task list, such as "{spec}/tasks.md".'),
        max: count('The most open tasks that the list may hold.'),
        steps: steps(100, step),
      },
      ['from', 'steps'],
    ),
  },
  ['id'],
);

export const limits = mapping('Past any of these, the run halts for a person.', {
  iterations: count('Times that the run may be sent back, by all steps together.'),
  cost_usd: amount('The total cost that the program driving the run may report.'),
  minutes: amount('Time spent in steps, other than those that wait for a person.'),
  no_progress: count('Times in a row that a step may send the run back with nothing changed.'),
});

type Entry = Infer<typeof step> & Infer<typeof group>;
const entry: Schema<Entry> = { if: { type: 'object', required: ['for_each'] }, then: group, else: step };

export const workflowSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'strut workflow',
  ...mapping(
    'Steps that an agent must take in order.',
    {
      name: label('What `strut-workflow start` calls this workflow.'),
      description: text('One line for `strut-workflow list`.'),
      version: { description: "The workflow's own revision.", type: ['number', 'string'] } as Schema<number | string>,
      extends: label('A workflow whose steps this one adds to or replaces.'),
      limits,
      forbid: strings('Command prefixes that the agent may not run at any step.'),
      steps: steps(1000, entry),
    },
    ['name', 'steps'],
  ),
};
