// biome-ignore-all lint/suspicious/noThenProperty: it is a JSON Schema keyword
// The workflow format. The build compiles it into a validator and publishes it in schemas/.
import { CHECK_KINDS } from '../../project/policy/checks-schema.ts';
import { STEP_ACTION_NAMES } from './workflow.ts';

const mapping = (description: string, properties: object, required: string[] = []) => ({
  description,
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

const text = (description: string) => ({ description, type: 'string' });

const label = (description: string) => ({ ...text(description), minLength: 1, maxLength: 200 });

const paths = (description: string) => ({
  description,
  type: 'array',
  items: { type: 'string', minLength: 1, maxLength: 1000 },
});

const require_git = { description: 'The project is a git repository.', type: 'boolean' };

const require_spec = { description: 'The branch has a spec with text beyond its template.', type: 'boolean' };

const require_files = paths(
  "Paths or globs from the project root, each of which must match a file. {spec} is the branch's spec folder.",
);

const require_checks = {
  description: '`strut verify` saw these pass on the code as it is. Only test must have a command.',
  type: 'array',
  items: { enum: CHECK_KINDS },
};

const commands = (description: string) => ({
  description,
  type: 'array',
  items: { type: 'string', minLength: 1, maxLength: 1000 },
});

const count = (description: string) => ({ description, type: 'integer', minimum: 1 });

const names = (description: string) => ({ description, type: 'array', items: label('A modifier.') });

/** Unlike `anyOf`, this reports only the errors of the form that was meant. */
const either = (type: string, matching: object, otherwise: object) => ({
  if: { type },
  then: matching,
  else: otherwise,
});

const oneOrMore = (description: string, item: object) => ({
  description,
  ...either('array', { type: 'array', items: item, minItems: 1 }, item),
});

const when = names('Modifiers that must all be on. first_task is one.');

const agent = either(
  'string',
  label("A subagent's name."),
  mapping('A subagent.', { name: label('Its name.'), model: label('Such as haiku, sonnet or opus.'), when }, ['name']),
);

const route = either(
  'string',
  { enum: ['halt'] },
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

const placing = {
  after: label('With `extends`: the step that this one follows.'),
  before: label('With `extends`: the step that this one comes before.'),
};

const step = mapping(
  'One step. Steps run in order.',
  {
    id: label('What commands call this step. No two steps share one.'),
    name: text('A title for people.'),
    description: text('What to do in this step. It is shown when the step starts.'),
    ...placing,
    when,
    agent: oneOrMore('Who does the step. Each writes a contract file of its own.', agent),
    inputs: paths('Files for the agent to read. `strut-workflow next` lists those that exist.'),
    gate: mapping('Until this is met, source cannot change and the step cannot be completed.', {
      require_step: {
        description: 'The id of an earlier step, or a list of them.',
        type: ['string', 'array'],
        items: { type: 'string' },
      },
      require_git,
      require_spec,
      require_files,
      require_checks,
      require_review: { description: 'The last review that passed was of the code as it is.', type: 'boolean' },
    }),
    allow: mapping(
      'What this step may do. Without it, everything.',
      { write: paths('Globs or file classes (source, test, spec, docs, other) that this step may change.') },
      ['write'],
    ),
    commands: commands('Command prefixes, such as `npm run deploy`, that are held back until this step and its gate.'),
    run: oneOrMore('What the engine does when the step is completed.', { enum: STEP_ACTION_NAMES }),
    completion: mapping('What `strut-workflow complete` asks for.', {
      require_git,
      require_spec,
      require_files,
      require_changed: paths('Globs or file classes, each of which must match a file that changed on the branch.'),
      require_failing: {
        description: '`strut verify test` saw the changed tests fail, where those of the base did not.',
        type: 'boolean',
      },
      require_checks,
      require_contract: label(
        'A shipped contract, or the path of a JSON Schema, that the output in .pipeline/ matches.',
      ),
      require_approval: {
        ...paths("A person approved these paths, folders or globs as they are now. spec is the branch's spec."),
        minItems: 1,
      },
    }),
    sets: either(
      'string',
      { enum: ['all'] },
      names("True-or-false fields of the step's contract that become modifiers."),
    ),
    on_verdict: {
      description: 'Where each verdict that is no pass leads.',
      type: 'object',
      additionalProperties: route,
    },
    on_fail: route,
    on_reject: label("The step that a person's rejection reopens, unless they name another."),
  },
  ['id'],
);

const repeat = mapping(
  'Steps that are repeated for each open task, or done once where there is none.',
  {
    id: label('Names the group.'),
    ...placing,
    for_each: mapping(
      'The tasks, and the steps.',
      {
        from: label('A task list, such as "{spec}/tasks.md".'),
        max: count('The most open tasks that the list may hold.'),
        steps: { type: 'array', minItems: 1, maxItems: 100, items: step },
      },
      ['from', 'steps'],
    ),
  },
  ['id'],
);

const limits = mapping('Past any of these, the run halts for a person.', {
  iterations: count('Times that the run may be sent back, by all steps together.'),
  cost_usd: { description: 'What its driver may report as spent.', type: 'number', exclusiveMinimum: 0 },
  minutes: { description: 'Time in steps that wait for no person.', type: 'number', exclusiveMinimum: 0 },
  no_progress: count('Times in a row that a step may send the run back with nothing changed.'),
});

const entry = { if: { type: 'object', required: ['for_each'] }, then: repeat, else: step };

export const workflowSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'strut workflow',
  ...mapping(
    'Steps that an agent must take in order.',
    {
      name: label('What `strut-workflow start` calls this workflow.'),
      description: text('One line for `strut-workflow list`.'),
      version: { description: "The workflow's own revision.", type: ['number', 'string'] },
      extends: label('A workflow whose steps this one adds to or replaces.'),
      limits,
      forbid: commands('Command prefixes that the agent may not run at any step.'),
      steps: { type: 'array', minItems: 1, maxItems: 1000, items: entry },
    },
    ['name', 'steps'],
  ),
};
