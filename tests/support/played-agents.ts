// What the pipeline's agents would write for one small change. Each knows only its prompt and the project's files.
import { join } from 'node:path';
import { readText } from '../../src/shared/files.ts';
import type {
  DataFlowOutput,
  IntentOutput,
  ReviewOutput,
  ScanOutput,
  TruthOutput,
} from '../../src/workflow/contracts/output-types.ts';
import { repo } from './worlds.ts';

export const REQUEST = `Let customers cancel an order; it's "$urgent"`;

/** What the scan is to find. */
export interface Findings {
  trust?: boolean;
  decompose?: boolean;
  /** The scanner writes the spec too. */
  small?: boolean;
}

export type Writes = Record<string, string>;

/** A project on main, with a security rule and a remote. */
export const shop = (dir: string, files: Writes = {}) =>
  repo(dir, {
    '.claude/rules/security.md': "# Security\n\n- MUST NEVER: let a customer change another customer's order.\n",
    'docs/system-map.md': '# System map\n\n## Orders\n\nAn order is open or shipped.\n',
    ...files,
  });

/** A policy that runs the tests without npm, which takes longer to start than they take to run. */
export const DIRECT_TESTS = { '.strut.yml': 'checks:\n  test: node --test\n' };

/** The parts of what `strut-workflow next` printed, or of a driver's prompt. */
export function briefOf(text: string) {
  const field = (name: string) =>
    new RegExp(`^${name}(?: {2,}|(?: folder)?: | (?=[\\w-]+: ))([^\\s:,]+)`, 'm').exec(text)?.[1];
  const agents = [...text.matchAll(/^Agent +([\w-]+), model (\w+)(?:\n +writes +([^,]+),)?/gm)];
  return {
    /** Absent unless the driver is to act. */
    step: field('Step'),
    task: field('Task'),
    spec: field('Spec'),
    trust: /^Modifiers\b.*\btrust\b/m.test(text),
    decompose: /^Modifiers\b.*\bdecompose\b/m.test(text),
    full: /^Modifiers\b.*\bfull\b/m.test(text),
    output: field('Output'),
    agents: agents.map(([, name = '', model, output]) => ({ name, model, output })),
  };
}

const TASKS = {
  T001: {
    name: 'cancel',
    title: 'Cancel an order',
    requirement: 'When a customer cancels their order, the shop shall mark it cancelled.',
    criterion: "Given Ann's order, when Ann cancels it, then its state is cancelled.",
    assertion: "assert.equal(cancel({ owner: 'ann' }, 'ann').state, 'cancelled')",
    code: "(order, by) => (order.owner === by ? { ...order, state: 'cancelled' } : order)",
  },
  T002: {
    name: 'label',
    title: 'Label a cancelled order',
    requirement: 'While an order is cancelled, the shop shall label it Cancelled.',
    criterion: 'Given a cancelled order, when it is shown, then its label is Cancelled.',
    assertion: "assert.equal(label({ state: 'cancelled' }), 'Cancelled')",
    code: '({ state }) => state[0].toUpperCase() + state.slice(1)',
  },
};
const NEGATIVE = "assert.equal(cancel({ owner: 'ann', state: 'open' }, 'bob').state, 'open')";

const taskOf = (id = 'T001') => TASKS[id as keyof typeof TASKS];

export const PASS: ReviewOutput = { verdict: 'PASS', summary: 'Read it all, and found nothing wrong.', findings: [] };
export const FAIL: ReviewOutput = {
  verdict: 'FAIL',
  summary: 'A shipped order can be cancelled.',
  findings: [{ severity: 'high', path: 'src/cancel.js', problem: 'The state is not checked.' }],
};

type Knowledge = ReturnType<typeof briefOf> & { findings: Findings; mustNever: string[] };

const scan = ({ findings: { trust, decompose, small }, full }: Knowledge): ScanOutput => ({
  ...(small && !full && { source_lines: 1 }),
  summary: 'Nothing cancels an order.',
  files: [{ path: 'src/cart.js', layer: 'server', role: 'reference' }],
  new_files: [
    { path: 'src/cancel.js', layer: 'server' },
    ...(decompose ? [{ path: 'src/label.js', layer: 'ui' } as const] : []),
  ],
  patterns: ['Tests use node:test.'],
  risk_signals: trust ? [{ kind: 'auth', path: 'src/cancel.js', evidence: 'It has to check the owner.' }] : [],
  rules_gaps: trust ? [{ id: 'GAP-1', description: 'No rule says where ownership is checked.' }] : [],
});

const intent = ({ mustNever }: Knowledge): IntentOutput => ({
  title: 'Let customers cancel an order',
  goal: 'A customer can undo a mistake.',
  in_scope: ['Cancel an order.'],
  out_of_scope: ['Refunds.'],
  must_never: mustNever,
});

const dataFlow = (): DataFlowOutput => ({
  summary: 'An order goes in, and a cancelled copy comes out.',
  flows: [{ data: 'order', from: 'caller', to: 'cancel', protection: 'owner check' }],
});

const truth = ({ trust, findings }: Knowledge): TruthOutput => ({
  proposals: trust,
  decisions: trust
    ? [{ title: 'Only owners cancel', decision: 'Others change nothing.', reason: 'It is theirs.' }]
    : [],
  system_map: trust ? [{ section: 'Orders', text: 'Its owner can cancel it.' }] : [],
  rules: findings.trust ? [{ file: 'security.md', text: 'Check ownership on the server.', gap: 'GAP-1' }] : [],
});

export function specFiles({ spec, decompose, mustNever }: Pick<Knowledge, 'spec' | 'decompose' | 'mustNever'>): Writes {
  const tasks = Object.values(TASKS).slice(0, decompose ? 2 : 1);
  const lines = [
    '# Let customers cancel an order\n\n## Requirements\n',
    ...tasks.map(({ requirement }, at) => `- REQ-00${at + 1}: ${requirement}`),
    '\n## Acceptance criteria\n',
    ...tasks.map(({ criterion }, at) => `- AC-00${at + 1} (REQ-00${at + 1}): ${criterion}`),
    ...mustNever.map((id) => `- AC-009 (REQ-001, ${id}): Given Ann's order, when Bob cancels it, then it stays open.`),
  ];
  const criteriaOf = (at: number) => `AC-00${at + 1}${!at && mustNever.length ? ', AC-009' : ''}`;
  const list = tasks.map(({ title }, at) => `- [ ] T00${at + 1} ${title} (${criteriaOf(at)})\n`);
  return { [`${spec}/spec.md`]: `${lines.join('\n')}\n`, [`${spec}/tasks.md`]: `# Tasks\n\n${list.join('')}` };
}

function tests({ task = 'T001', mustNever }: Knowledge): Writes {
  const { name, title, assertion } = taskOf(task);
  const lines = [
    "import assert from 'node:assert';\nimport test from 'node:test';",
    `import { ${name} } from '../src/${name}.js';\n`,
    `test('AC-${task.slice(1)} ${title}', () => ${assertion});`,
    ...(task === 'T001' ? mustNever : []).map((id) => `test('AC-009 ${id} Bob cannot cancel', () => ${NEGATIVE});`),
  ];
  return { [`tests/${name}.test.js`]: `${lines.join('\n')}\n` };
}

function code({ task }: Knowledge): Writes {
  const { name, code: body } = taskOf(task);
  return { [`src/${name}.js`]: `export const ${name} = ${body};\n` };
}

const EDITS: Record<string, (knowledge: Knowledge) => Writes> = {
  'strut-spec-writer': specFiles,
  'strut-test-writer': tests,
  'strut-implementer': code,
};

/** Any other agent is a reviewer, and passes the work. */
const CONTRACTS: Record<string, (knowledge: Knowledge) => object> = {
  'strut-scanner': scan,
  'strut-intent': intent,
  'strut-data-flow': dataFlow,
  'strut-truth-keeper': truth,
};

/** The files that `agent` writes in the project at `dir`, given this prompt. */
export function workOf(agent: string, prompt: string, dir: string, findings: Findings): Writes {
  const brief = briefOf(prompt);
  const rules = readText(join(dir, '.pipeline/must-never.md')) ?? '';
  const knowledge = { ...brief, findings, mustNever: [...new Set(rules.match(/\bMN-[\da-f]{4,}/g))] };
  const output = brief.agents.find(({ name }) => name === agent)?.output ?? brief.output;
  const draft = agent === 'strut-scanner' && findings.small && !brief.full && specFiles(knowledge);
  if (output) return { ...draft, [output]: JSON.stringify(CONTRACTS[agent]?.(knowledge) ?? PASS) };
  const edit = EDITS[agent];
  if (!edit) throw new Error(`The prompt gives ${agent} no file to write:\n${prompt}`);
  return edit(knowledge);
}
