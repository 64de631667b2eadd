// The workflow format. The build compiles it into a validator and publishes it in schemas/.
import { VERBS, type Verb } from '../policy/checks.ts';

/** What a step can ask for, before it starts (`gate`) or before it ends (`completion`). */
export interface Requirements {
  require_step?: string | string[];
  require_git?: boolean;
  require_spec?: boolean;
  require_files?: string[];
  require_changed?: string[];
  require_failing?: boolean;
  require_checks?: Verb[];
  require_approval?: string[];
}

export interface Step {
  id: string;
  name?: string;
  description?: string;
  gate?: Requirements;
  allow?: { write: string[] };
  commands?: string[];
  completion?: Requirements;
}

export interface Workflow {
  name: string;
  description?: string;
  version?: number | string;
  steps: Step[];
}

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

const step = mapping(
  'One step. Steps run in order.',
  {
    id: label('What commands call this step. No two steps share one.'),
    name: text('A title for people.'),
    description: text('What to do in this step. It is shown when the step starts.'),
    gate: mapping('Until this is met, source cannot change and the step cannot be completed.', {
      require_step: {
        description: 'The id of an earlier step, or a list of them.',
        type: ['string', 'array'],
        items: { type: 'string' },
      },
      require_git,
      require_spec,
      require_files,
    }),
    allow: mapping(
      'What this step may do. Without it, everything.',
      { write: paths('Globs or file classes (source, test, spec, docs, other) that this step may change.') },
      ['write'],
    ),
    commands: {
      description: 'Command prefixes, such as `npm run deploy`, that are held back until this step and its gate.',
      type: 'array',
      items: { type: 'string', minLength: 1, maxLength: 1000 },
    },
    completion: mapping('What `strut-workflow complete` asks for.', {
      require_git,
      require_spec,
      require_files,
      require_changed: paths('Globs or file classes, each of which must match a file that changed on the branch.'),
      require_failing: {
        description: '`strut verify test` saw the changed tests fail, where those of the base did not.',
        type: 'boolean',
      },
      require_checks: {
        description: '`strut verify` saw these pass on the code as it is. Only test must have a command.',
        type: 'array',
        items: { enum: VERBS },
      },
      require_approval: {
        ...paths("A person approved these paths, folders or globs as they are now. spec is the branch's spec."),
        minItems: 1,
      },
    }),
  },
  ['id'],
);

export const workflowSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'strut workflow',
  ...mapping(
    'Steps that an agent must take in order.',
    {
      name: label('What `strut-workflow start` calls this workflow.'),
      description: text('One line for `strut-workflow list`.'),
      version: { description: "The workflow's own revision.", type: ['number', 'string'] },
      steps: { type: 'array', minItems: 1, maxItems: 1000, items: step },
    },
    ['name', 'steps'],
  ),
};
