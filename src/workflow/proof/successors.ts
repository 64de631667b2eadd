// Finds what an old test became, when it was renamed, split or parametrised.
import type { TestCase } from '../../project/repo/tests/test-cases.ts';
import { splitLines } from '../../shared/text.ts';
import { mentions, similarity, wordsIn } from './mentions.ts';
import type { ProofContext } from './proof-context.ts';
import type { Test, TestRun } from './test-run.ts';

/** A call with arguments but no call inside it, or a string. */
const INPUT = /[\w$]+\([^()]+\)|"[^"\n]+"|'[^'\n]+'|`[^`\n]+`/g;
const STRING = /"[^"\n]+"|'[^'\n]+'|`[^`\n]+`/g;
const MATCHER = /^(to[A-Z]|assert|expect|Error|Fatal)|^\w*[eE]qual/;

const SIMILAR_NAME = 0.5;
const SIMILAR_CODE = 0.7;

/** What a test passes to the code. A test that goes on checking the same inputs is the same test. */
function inputsOf(code: string): Set<string> {
  const found = [...(code.match(INPUT) ?? []), ...(code.match(STRING) ?? [])].filter((it) => !MATCHER.test(it));
  const withoutLayout = (input: string) => input.replace(/("[^"]*")|\s+/g, '$1');
  return new Set(found.map((input) => withoutLayout(input.replace(/['`]/g, '"'))));
}

/** The lines of one version of a test that another does not have. */
export function linesOnlyIn(version: TestCase | undefined, other: TestCase | undefined): string {
  const shared = new Set(splitLines(other?.code ?? '').map((line) => line.trim()));
  return splitLines(version?.code ?? '')
    .filter((line) => !shared.has(line.trim()))
    .join('\n');
}

/** The words of a test's own title, or for a row of a table those of the row. */
const titleWords = ({ name }: Test): string[] =>
  name
    .replace(/^.*( > |\[|\/(?=.))/, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/(?!test)[\p{L}\p{N}]+/gu) ?? [];

/** The values in a row's title. pytest and Go join them without spaces. */
function valuesOf(row: Test): string[] {
  const title = row.name.replace(/^.* > /, '');
  return title.includes(' ') ? title.split(' ') : titleWords(row);
}

/** Whether `now` is the row `old` with another expectation, and not a different row that took its place in the table. */
function isSameRow(old: Test, now: Test, otherRows: Test[]): boolean {
  const [before, after] = [valuesOf(old), valuesOf(now)];
  const common = new Set(otherRows.flatMap(valuesOf));
  const own = before.filter((value) => !common.has(value));
  const hasOneEdit = before.length === after.length && before.filter((value, at) => value !== after[at]).length === 1;
  return hasOneEdit || !own.length || own.some((value) => after.includes(value));
}

/** The branch's tests that carry on what `old` checked: the one with its name, and those that took over part of it. */
export async function findSuccessors(context: ProofContext, old: Test, oldRun: TestRun): Promise<Test[]> {
  const { branchRun, diff } = context;
  const namesake = branchRun.get(old.label);
  const oldCase = await context.caseOf('base', old);
  const path = context.changedFileOf(old)?.path;
  const siblings = (path ? await diff.casesIn('base', path) : []).filter((it) => it !== oldCase);
  // What the file's other tests have too says nothing about this one.
  const commonInputs = inputsOf(siblings.map(({ code }) => code).join('\n'));
  const otherRows: Test[] = [];
  for (const test of oldRun.all.filter((it) => oldCase && it.file === old.file && it.label !== old.label))
    if ((await context.caseOf('base', test)) === oldCase) otherRows.push(test);
  // A table outlives a row that was deleted from it.
  const newCase = namesake || otherRows.length ? await context.caseOf('branch', old) : undefined;
  const lost = inputsOf(linesOnlyIn(oldCase, newCase));
  // A string that the test still has, such as a key, has not gone to another test.
  for (const input of inputsOf(newCase?.code ?? '')) if (input.startsWith('"')) lost.delete(input);
  const usedRemovedCode = mentions(diff.source.removedNames, oldCase?.code);

  const successors = namesake ? [namesake] : [];
  for (const test of branchRun.all.filter((it) => it !== namesake && context.changedFileOf(it))) {
    const [now, before] = [await context.caseOf('branch', test), await context.caseOf('base', test)];
    const isSameTable = before !== undefined && before === oldCase;
    // A test of new code is another test, unless that code replaces what the old one tested.
    if (!usedRemovedCode && !isSameTable && mentions(diff.source.addedNames, linesOnlyIn(now, before))) continue;
    const gained = isSameTable ? [] : [...inputsOf(linesOnlyIn(now, before))];
    const tookInputs = gained.some((input) => lost.has(input) && !commonInputs.has(input));
    const isNew = !namesake && !oldRun.get(test.label) && (isSameTable || !before);
    const hasSimilarName =
      similarity(titleWords(old), titleWords(test)) >= SIMILAR_NAME &&
      (!isSameTable || !otherRows.length || isSameRow(old, test, otherRows));
    const hasSimilarCode = !isSameTable && similarity(wordsIn(oldCase?.code), wordsIn(now?.code)) >= SIMILAR_CODE;
    if (tookInputs || (isNew && (hasSimilarName || hasSimilarCode))) successors.push(test);
  }
  return successors;
}
