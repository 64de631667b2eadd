// The policy section `loop`.
import { boolean, integer, positive, type Schema, type SettingsOf, section } from './schema-builders.ts';

const HUMAN_GATES = ['spec', 'plan', 'premerge'] as const;

const anyString = (description: string): Schema<string> => ({ description, type: 'string' });

const retrySeconds: Schema<number[]> = {
  description: 'The wait before each retry after the client fails.',
  type: 'array',
  maxItems: 10,
  items: { type: 'number', minimum: 0 },
};
const humanGates: Schema<(typeof HUMAN_GATES)[number][]> = {
  description: 'Where a run waits for a person.',
  type: 'array',
  items: { enum: HUMAN_GATES },
};
const models: Schema<Record<string, string>> = {
  description: "A model for each stage's agents.",
  type: 'object',
  additionalProperties: { type: 'string', minLength: 1 },
};

export const LOOP_SECTION = section('How `strut loop` runs.', {
  spec_dir: { ...anyString('Where a folder of source documents is looked for by name.'), default: 'specs' },
  branch_prefix: { ...anyString("What a loop's branch starts with."), default: 'loop/' },
  max_iterations: { ...integer('How often a run may be sent back.', 0), default: 6 },
  cost_ceiling_usd: { ...positive('What a run may spend.'), default: 5 },
  max_minutes: { ...positive('How long a run may work.'), default: 120 },
  retry_seconds: { ...retrySeconds, default: [5, 30, 120] },
  require_human_gates: { ...humanGates, default: ['spec', 'premerge'] },
  models: { ...models, default: {} },
  open_pr: { ...boolean('Whether to push and open a pull request.'), default: true },
  pr_draft: { ...boolean('Whether the pull request is a draft.'), default: true },
});

export type LoopSettings = SettingsOf<typeof LOOP_SECTION>;
