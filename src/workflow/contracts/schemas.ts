// The JSON Schemas of the built-in contracts. Agents read them, so each description is an instruction.
import type { Fields, InferFields, Schema } from '../definition/typed-schema.ts';

const RISK_KINDS = [
  'auth',
  'row-level-security',
  'schema',
  'security-boundary',
  'immutability',
  'encryption',
  'tenant-isolation',
] as const;

type RecordSchema<Required, Optional> = Schema<InferFields<Required> & Partial<InferFields<Optional>>>;

const matching = (pattern: string, description: string): Schema<string> => ({ type: 'string', pattern, description });
const text = (description: string) => matching('\\S', description);
const flag = (description: string): Schema<boolean> => ({ type: 'boolean', description });
const oneOf = <const T>(values: readonly T[], description: string): Schema<T> => ({ enum: values, description });
const list = <T>(items: Schema<T>, description: string): Schema<T[]> => ({ type: 'array', items, description });
const texts = (description: string) => list(text('Some text.'), description);
const line = (description: string, maxLength: number): Schema<string> => ({
  type: 'string',
  pattern: '^ *\\S.*$',
  maxLength,
  description,
});

const record = <R extends Fields, O = object>(required: R, optional?: O): RecordSchema<R, O> => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
  additionalProperties: false,
});

function contract<R extends Fields, O = object>(description: string, required: R, optional?: O): RecordSchema<R, O> {
  const body: object = record(required, { $schema: { type: 'string' }, ...optional });
  return { $schema: 'http://json-schema.org/draft-07/schema#', description, ...body };
}

const path = text('A path from the project root.');
const layer = oneOf(['ui', 'server', 'database', 'other'], 'Tests, docs and tool configuration are `other`.');
const note = text('Why the file matters to this change.');
const severity = oneOf(['critical', 'high', 'medium', 'low'], '`critical` and `high` block.');
const gap = text("The `id` of one of the scan's `rules_gaps`.");

const scan = contract(
  'What the real code says about a change.',
  {
    summary: text('What the code does today, and what the change has to touch.'),
    files: list(
      record(
        {
          path,
          layer,
          role: oneOf(['change', 'reference'], '`change` is edited or deleted; `reference` is only read.'),
        },
        { note },
      ),
      'Files that exist.',
    ),
    new_files: list(record({ path, layer }, { note }), 'Files that the change will create.'),
    patterns: texts('Conventions of this code that the change should follow.'),
    risk_signals: list(
      record({
        kind: oneOf(RISK_KINDS, 'The kind of risk.'),
        path: text('The file that shows it: one that exists, or one of `new_files`.'),
        evidence: text('What in that file shows it.'),
      }),
      'Risks that the change touches. Any one switches `trust` on.',
    ),
    rules_gaps: list(
      record({ id: line('A short name, such as GAP-1.', 60), description: text('What no rule covers.') }),
      'What the change needs a rule for, and `.claude/rules/` has none.',
    ),
  },
  {
    source_lines: {
      type: 'integer',
      minimum: 0,
      description: 'Only if you wrote the spec: an estimate of the source lines to add plus delete.',
    } as Schema<number>,
  },
);

const classification = {
  ...contract("Which modifiers are on. A project's own are further booleans.", {
    trust: flag('The change touches something that must not go wrong.'),
    decompose: flag('The change spans two or more of UI, server and database.'),
    reasons: { type: 'object', additionalProperties: texts('The evidence.'), description: 'By modifier.' },
  }),
  additionalProperties: { type: 'boolean' },
};

const intent = contract(
  'What is wanted, and what is not.',
  {
    title: line('One short line in the imperative, for commits and the pull request.', 72),
    goal: text('Who needs what, and why.'),
    in_scope: { ...texts('What the change must do.'), minItems: 1 },
    out_of_scope: texts('What it leaves alone.'),
    must_never: texts('Every id in `.pipeline/must-never.md`. Empty where there is no such file.'),
  },
  {
    constraints: texts("What the project's documents and code demand."),
    assumptions: texts('What was decided without being told.'),
    open_questions: texts('What only a person can answer.'),
  },
);

const review = contract("A reviewer's verdict.", {
  verdict: oneOf(['PASS', 'FAIL'], 'FAIL needs a finding. PASS cannot hold a critical or high one.'),
  summary: text('What was checked, and why the verdict follows.'),
  findings: list(
    record(
      { severity, path, problem: text('What is wrong.') },
      {
        line: { type: 'integer', minimum: 1 } as Schema<number>,
        fix: text('What would fix it.'),
        cwe: matching('^CWE-\\d+$', 'A weakness is written like CWE-89.'),
      },
    ),
    'Empty where nothing is wrong.',
  ),
});

const dataFlow = contract(
  'How data moves through the change.',
  {
    summary: text('The whole path of the data, in a few sentences.'),
    flows: list(
      record(
        {
          data: text('What moves.'),
          from: text('Where it comes from.'),
          to: text('Where it goes.'),
          protection: text('What checks or protects it on the way, or `none`.'),
        },
        { path },
      ),
      'One for each hop.',
    ),
  },
  { risks: texts('What a reviewer should look at hardest.') },
);

const ruleFile = matching(
  '^([\\w-][\\w.-]*/)*[\\w-][\\w.-]*\\.md$',
  'Give a name inside `.claude/rules/`, such as security.md.',
);

const truth = contract(
  "What the project's documents should learn from the change.",
  {
    proposals: flag('True exactly when `decisions`, `system_map` or `rules` holds something.'),
    decisions: list(
      record({
        title: line('One line, which becomes a heading.', 120),
        decision: text('What was decided.'),
        reason: text('Why, and over which alternatives.'),
      }),
      'Entries for docs/decision-log.md. Under trust, at least one.',
    ),
    system_map: list(
      record(
        { section: line('One line: the heading to add under, new or not.', 120), text: text('Markdown.') },
        { replaces: text('Text that the map holds exactly once, which `text` replaces.') },
      ),
      'Edits to docs/system-map.md.',
    ),
    rules: list(
      record({ file: ruleFile, text: line('The rule, as one line.', 1000) }, { gap }),
      "Rules to add. Under trust, each of the scan's `rules_gaps` is named here or in `dismissed_gaps`.",
    ),
  },
  { dismissed_gaps: list(record({ gap, reason: text('Why it needs no rule.') }), 'Gaps that need no rule.') },
);

const questions = contract('What the source documents leave open.', {
  verdict: oneOf(['READY', 'NEEDS_CLARIFICATION'], 'READY exactly when no question is open, here or in the spec.'),
  summary: text('What the spec covers, and what it assumes.'),
  open_questions: texts('What only a person can answer. Each is also a `[NEEDS CLARIFICATION: …]` in the spec.'),
});

const score = (question: string): Schema<number> => ({
  type: 'integer',
  minimum: 1,
  maximum: 5,
  description: `${question} From 1 to 5, where 1 and 2 block.`,
});

const readiness = contract('Whether a spec can be built with nobody to ask.', {
  verdict: oneOf(['READY', 'CAVEATS', 'NOT_READY'], 'NOT_READY exactly when a score blocks. READY has no caveat.'),
  summary: text('What was checked, and why the verdict follows.'),
  scorecard: record({
    completeness: score('Does it cover the source documents, and failure?'),
    clarity: score('Can it be read in only one way?'),
    testability: score('Can a test assert each criterion?'),
    consistency: score('Does it agree with itself, the sources and the constitution?'),
    feasibility: score('Can it be built on this code?'),
  }),
  risk: oneOf(['low', 'medium', 'high'], 'The harm that a mistake in this change could do.'),
  caveats: texts('What the plan has to allow for or, under NOT_READY, what a person has to fix.'),
});

export const CONTRACT_SCHEMAS = {
  scan,
  classification,
  intent,
  review,
  'data-flow': dataFlow,
  truth,
  questions,
  readiness,
};

export type ContractName = keyof typeof CONTRACT_SCHEMAS;

export const isBuiltInContract = (contract: string): contract is ContractName =>
  Object.hasOwn(CONTRACT_SCHEMAS, contract);
