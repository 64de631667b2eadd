const GATES = ['spec', 'plan', 'premerge'] as const;

export type LoopSettings = {
  spec_dir: string;
  branch_prefix: string;
  max_iterations: number;
  cost_ceiling_usd: number;
  max_minutes: number;
  retry_seconds: number[];
  require_human_gates: (typeof GATES)[number][];
  models: Record<string, string>;
  open_pr: boolean;
  pr_draft: boolean;
};

export const DEFAULT_LOOP: LoopSettings = {
  spec_dir: 'specs',
  branch_prefix: 'loop/',
  max_iterations: 6,
  cost_ceiling_usd: 5,
  max_minutes: 120,
  retry_seconds: [5, 30, 120],
  require_human_gates: ['spec', 'premerge'],
  models: {},
  open_pr: true,
  pr_draft: true,
};

const positive = (description: string) => ({ description, type: 'number', exclusiveMinimum: 0 });

export const LOOP_SCHEMA_PROPERTIES: Record<keyof LoopSettings, object> = {
  spec_dir: { description: 'Where a folder of source documents is looked for by name.', type: 'string' },
  branch_prefix: { description: "What a loop's branch starts with.", type: 'string' },
  max_iterations: { description: 'How often a run may be sent back.', type: 'integer', minimum: 0 },
  cost_ceiling_usd: positive('What a run may spend.'),
  max_minutes: positive('How long a run may work.'),
  retry_seconds: {
    description: 'The wait before each new try after the client fails.',
    type: 'array',
    maxItems: 10,
    items: { type: 'number', minimum: 0 },
  },
  require_human_gates: { description: 'Where a run waits for a person.', type: 'array', items: { enum: GATES } },
  models: {
    description: "A model for each stage's agents.",
    type: 'object',
    additionalProperties: { type: 'string', minLength: 1 },
  },
  open_pr: { description: 'Whether to push and open a pull request.', type: 'boolean' },
  pr_draft: { description: 'Whether the pull request is a draft.', type: 'boolean' },
};
