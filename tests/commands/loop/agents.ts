// What the loop's agents would write for one small change. Each knows only its prompt and the worktree.
import { join } from 'node:path';
import { readText } from '../../../src/shared/files.ts';
import type { ReviewOutput } from '../../../src/workflow/contracts/output-types.ts';

export type Writes = Record<string, string>;

export interface Brief {
  agent: string;
  stage: string;
  prompt: string;
  spec: string;
  output: string;
  cwd: string;
}

export const SOURCE = '# PRD: Cancel an order\n\nCustomers can cancel an order that has not shipped.\n';

export const SPEC = `# Cancel an order

## Requirements

- REQ-001: When a customer cancels an open order, the shop shall mark it cancelled.

## Acceptance criteria

- AC-001 (REQ-001): Given an open order, when it is cancelled, then its state is cancelled.
`;

export const TEST = `import assert from 'node:assert';
import test from 'node:test';
import { cancel } from '../src/cancel.js';

test('AC-001 cancels an open order', () => assert.equal(cancel({ state: 'open' }).state, 'cancelled'));
`;

const HASTY = "export const cancel = (order) => ({ ...order, state: 'cancelled' });\n";
export const CAREFUL =
  "export const cancel = (order) => (order.state === 'shipped' ? order : { ...order, state: 'cancelled' });\n";

export const PASS: ReviewOutput = { verdict: 'PASS', summary: 'Read it all, and found nothing wrong.', findings: [] };
export const FAIL: ReviewOutput = {
  verdict: 'FAIL',
  summary: 'A shipped order can be cancelled.',
  findings: [{ severity: 'high', path: 'src/cancel.js', problem: 'The state is not checked.', cwe: 'CWE-841' }],
};
const CLEAR = { verdict: 'READY', summary: 'The documents leave nothing open.', open_questions: [] };
export const UNCLEAR = {
  verdict: 'NEEDS_CLARIFICATION',
  summary: 'One thing is open.',
  open_questions: ['Is it refunded?'],
};
const scorecard = { completeness: 4, clarity: 4, testability: 5, consistency: 5, feasibility: 5 };
const READY = { verdict: 'READY', summary: 'It can be built.', scorecard, risk: 'low', caveats: [] };
export const NOT_READY = {
  ...READY,
  verdict: 'NOT_READY',
  summary: 'Failure is not covered.',
  scorecard: { ...scorecard, completeness: 2 },
  caveats: ['Say what happens to a shipped order.'],
};

const SCAN = {
  summary: 'Nothing cancels an order.',
  files: [{ path: 'README.md', layer: 'server', role: 'reference' }],
  new_files: [{ path: 'src/cancel.js', layer: 'server' }],
  patterns: ['Tests use node:test.'],
  risk_signals: [],
  rules_gaps: [],
};

export const says = ({ output }: Brief, content: object): Writes => ({ [output]: JSON.stringify(content) });

/** The audit fails the first code, so a run has one round of fixing. */
const WORK: Record<string, (brief: Brief) => Writes> = {
  specify: (brief) => ({ [`${brief.spec}/spec.md`]: SPEC, ...says(brief, CLEAR) }),
  'spec-review': (brief) => says(brief, READY),
  explore: (brief) => says(brief, SCAN),
  plan: ({ spec }) => ({ [`${spec}/plan.md`]: '# Plan\n\nAdd a pure function in src/cancel.js.\n' }),
  tasks: ({ spec }) => ({ [`${spec}/tasks.md`]: '# Tasks\n\n- [ ] T001 Cancel an order (AC-001)\n' }),
  tests: () => ({ 'tests/cancel.test.js': TEST }),
  code: () => ({ 'src/cancel.js': HASTY }),
  fix: () => ({ 'src/cancel.js': CAREFUL }),
  review: (brief) => {
    const isHasty = readText(join(brief.cwd, 'src/cancel.js')) === HASTY;
    return says(brief, isHasty && brief.agent === 'strut-security-reviewer' ? FAIL : PASS);
  },
};

export function briefOf(agent: string, prompt: string, cwd: string): Brief {
  const field = (name: string) => new RegExp(`^${name} ([^\\s,:]+)`, 'm').exec(prompt)?.[1] ?? '';
  return { agent, prompt, cwd, stage: field('Step'), spec: field('Spec folder:'), output: field('Output:') };
}

export const workOf = (brief: Brief): Writes => WORK[brief.stage]?.(brief) ?? {};

/** The stage of each call in a run with one round of fixing. */
export const CALLS = 'specify spec-review explore plan tasks tests code review review fix review review'.split(' ');
