// What `strut prove` found, in the form in which it is stored, printed as JSON and shown to a reviewer.
import { type Problem, run } from '../../shared/problem.ts';
import { sample, shellJoin } from '../../shared/text.ts';

/** The four runs of a proof, in order. */
export const PROOF_RUNS = {
  branch: "The branch's tests",
  base: "Changed tests on the base's code",
  emptied: 'Changed tests, functions emptied',
  'old-tests': "The base's tests on the branch",
} as const;

export interface ProofRow {
  run: keyof typeof PROOF_RUNS;
  outcome: 'passed' | 'failed' | 'skipped';
  /** What was seen, or why it was skipped. */
  summary: string;
  /** Set if it failed. The last row has none, because its problem depends on what a person has accepted since. */
  problem?: Problem;
}

/** A function that the branch added or changed. */
export interface FunctionResult {
  file: string;
  name: string;
  line: number;
  /** `tested` if emptying it made a changed test fail. */
  outcome: 'tested' | 'untested' | 'not-tried';
  /** The test that failed, or why the function was not tried. */
  detail?: string;
}

/** The first three account for a test. The others fail the proof until a person accepts the test. */
export const OLD_TEST_FATES = {
  'changed-expectation': "its expectation changed, as its new version fails on the base's code",
  'deleted-with-code': 'what it tested was deleted with it',
  'new-arguments': 'it asserts the same, and only gives the changed code more arguments',
  weakened: "it was weakened, as its new version also passes on the base's code",
  skipped: 'it is now skipped',
  deselected: 'the test command or configuration no longer runs it',
  dropped: 'it was deleted, but what it tested was not',
} as const;

/** A test that passes on the base and, as the base has it, fails on the branch's code. */
export interface OldTestResult {
  /** Its file and name, as `testLabel` gives them. A person accepts it by this. */
  test: string;
  fate: keyof typeof OLD_TEST_FATES;
  /** How it fails on the branch's code. */
  message?: string;
  /** A person accepted it on this branch. */
  accepted?: boolean;
}

export interface Proof {
  /** The commit that the branch was compared with. */
  base?: string;
  /** The second and third runs were skipped only because of the branch's name. */
  isRefactoring?: boolean;
  /** They were skipped only because a person agreed that this branch needs no test. */
  noTestOn?: string;
  rows: ProofRow[];
  functions: FunctionResult[];
  oldTests: OldTestResult[];
  /** Tests that failed and then passed on the same code. */
  flaky: string[];
  /** Sentences on what was not tried, and on what else a reviewer should know. */
  notes: string[];
  milliseconds: number;
}

export const isAccountedFor = ({ fate }: Pick<OldTestResult, 'fate'>): boolean =>
  ['changed-expectation', 'deleted-with-code', 'new-arguments'].includes(fate);

/** The tests that hold the proof up until they are restored or a person accepts them. */
export const unaccountedTests = ({ oldTests }: Pick<Proof, 'oldTests'>): OldTestResult[] =>
  oldTests.filter((old) => !isAccountedFor(old) && !old.accepted);

/** Marks the tests that a person has accepted, which may turn the last row to passed. */
export function withAcceptedTests(proof: Proof, accepted: ReadonlySet<string>): Proof {
  const oldTests = proof.oldTests.map((old) =>
    !isAccountedFor(old) && accepted.has(old.test) ? { ...old, accepted: true } : old,
  );
  const isSettled = (row: ProofRow) =>
    row.run === 'old-tests' && row.outcome === 'failed' && !row.problem && !unaccountedTests({ oldTests }).length;
  const rows = proof.rows.map((row) => (isSettled(row) ? { ...row, outcome: 'passed' as const } : row));
  return { ...proof, oldTests, rows };
}

const MAX_NAMED = 5;

function unaccountedProblem(proof: Proof): Problem | undefined {
  const tests = unaccountedTests(proof);
  const [first] = tests;
  if (!first) return undefined;
  const named = tests.map(({ test, fate }) => `"${test}" (${OLD_TEST_FATES[fate]})`);
  const [subject, it] = tests.length > 1 ? ['tests that pass', 'them'] : ['a test that passes', 'it'];
  const accept = shellJoin('strut', 'accept', ...tests.slice(0, MAX_NAMED).map(({ test }) => test));
  return {
    problem: `The branch's code breaks ${subject} on the base: ${sample(named, MAX_NAMED)}.`,
    next: `put ${it} back and fix the code, or make ${it} assert the new behaviour exactly, then ${run('strut', 'prove')}. If losing ${it} is intended, \`${accept}\` asks the person`,
  };
}

/** Why the proof does not hold. Empty if it does. */
export const proofProblems = (proof: Proof): Problem[] =>
  [...proof.rows.map(({ problem }) => problem), unaccountedProblem(proof)].filter((it) => it !== undefined);

export interface ProofSection {
  heading: string;
  items: string[];
}

/** The lists that go below the table, for the terminal, the pull request and the report. Empty ones are left out. */
export function proofSections({ functions, oldTests, flaky, notes }: Proof): ProofSection[] {
  const functionsThat = (outcome: FunctionResult['outcome']) =>
    functions
      .filter((it) => it.outcome === outcome)
      .map(({ name, file, line, detail }) => `${name} (${file}:${line})${detail ? `: ${detail}` : ''}`);
  const testsThat = (matches: (old: OldTestResult) => boolean | undefined) =>
    oldTests.filter(matches).map(({ test, fate }) => `${test}: ${OLD_TEST_FATES[fate]}`);
  const testsWith = (fate: OldTestResult['fate']) => oldTests.flatMap((old) => (old.fate === fate ? old.test : []));
  return [
    { heading: 'Changed expectations', items: testsWith('changed-expectation') },
    { heading: 'Tests deleted with their code', items: testsWith('deleted-with-code') },
    { heading: 'Tests that only gained arguments', items: testsWith('new-arguments') },
    { heading: 'Tests that a person accepted', items: testsThat(({ accepted }) => accepted) },
    { heading: 'Tests not accounted for', items: testsThat((old) => !isAccountedFor(old) && !old.accepted) },
    { heading: 'Untested functions', items: functionsThat('untested') },
    { heading: 'Functions not tried', items: functionsThat('not-tried') },
    { heading: 'Flaky tests', items: flaky },
    { heading: 'Notes', items: notes },
  ].filter(({ items }) => items.length);
}
