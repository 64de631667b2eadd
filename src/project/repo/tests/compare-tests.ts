// Decides whether a change to test files tests anything that was not tested before.
import { basename } from 'node:path';
import { lazy } from '../../../shared/lazy.ts';
import { splitLines } from '../../../shared/text.ts';
import type { FileVersions } from '../changed-files.ts';
import { fingerprintOf } from './fingerprint.ts';
import { mayRun } from './skipped-tests.ts';
import { SourceText, type Span } from './source-text.ts';
import { testFormsFor } from './test-forms.ts';
import { findTestParts, type TestPart } from './test-parts.ts';
import { withoutUnchangedCases } from './unchanged-cases.ts';
import { groupBy, unmatched } from './unmatched.ts';

export interface TestChange {
  /** A file with a new test. */
  path?: string;
  /** Where there is none although a test file changed, a sentence that says why. */
  whyNot?: string;
}

const FIXTURE_FOLDER = /(?:^|\/)[^/]*(?:fixture|testdata|snapshot|golden|expected)[^/]*\//i;
const FIXTURE_NAME = /fixture|snap|golden|expected/i;
/** These may also be folders of ordinary tests. */
const DATA_FOLDER =
  /(?:^|\/)(?:\w+[-_])?(?:data|cases|samples|examples|resources|corpus|inputs?|outputs?|ui|compile-fail)\//i;
const NOTES = /\.(?:md|rst|txt)$/i;
const SETTINGS =
  /^(?:\.|readme|[jt]sconfig\b|package(?:-lock)?\.json|requirements|(?:docker-)?compose\.|(?:docker|make)file|cmakelists|(?:cargo|pyproject)\.toml|go\.(?:mod|sum))|\.(?:ini|cfg|lock|[cf]sproj)$/i;

/** False for the settings that lie among tests. */
export const mayHoldTests = (path: string): boolean => FIXTURE_FOLDER.test(path) || !SETTINGS.test(basename(path));

/** Whether tests read this file, rather than run it. */
function isFixture(path: string, isCode: boolean): boolean {
  if (isCode && /test|spec/i.test(basename(path))) return /(?:^|\/)(?:testdata|_*fixtures_*)\//.test(path);
  return FIXTURE_FOLDER.test(path) || DATA_FOLDER.test(path) || (!isCode && FIXTURE_NAME.test(basename(path)));
}

const LINE_COMMENT = /^(\/\/|#(?!\[|include\b)|--|;|%|\*)/;
const BLOCK_COMMENT = /^[ \t]*(?:\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|<!--[\s\S]*?-->)/gm;
const SNAPSHOT_TITLE = /^exports\[`.*`\] = /gm;

const dataLines = (text: string) => splitLines(text.replace(SNAPSHOT_TITLE, '')).map((line) => line.trimEnd());

const codeLines = (text: string) =>
  splitLines(text.replace(BLOCK_COMMENT, ''))
    .map((line) => line.replace(/\s(\/\/|#)\s[^'"]*$/, '').replace(/\s+/g, ''))
    .filter((line) => !LINE_COMMENT.test(line));

/** For fixtures, and for languages whose tests strut cannot recognise. Notes count only if they are doctests. */
function gainsLine({ path, before, after }: FileVersions, isData: boolean): boolean {
  if (!isData && NOTES.test(path) && !/^\s*(?:>>>|\$) /m.test(after)) return false;
  const linesOf = (text: string) => (isData ? dataLines : codeLines)(text.replace(/^\uFEFF/, ''));
  return unmatched(linesOf(before), linesOf(after), String)[1].some(Boolean);
}

interface Part extends TestPart {
  path: string;
  source: SourceText;
}

const partsOf = (path: string, source: SourceText | undefined, otherCases: string): Part[] =>
  source ? findTestParts(path, source, otherCases).map((part) => Object.assign(part, { path, source })) : [];

const textOf = ({ source, spans }: Part) => spans.map(({ start, end }) => source.code.slice(start, end)).join('');
const fingerprint = ({ source, spans }: Part) => spans.flatMap((span) => fingerprintOf(source, span) || []).join(' ');

/** Fingerprints are slow to make. Parts can have the same one only if they have as many letters and digits. */
const roughSize = (part: Part) => textOf(part).replace(/\W+/g, '').length;

interface Line extends Span {
  source: SourceText;
}

const linesOf = ({ source, spans }: Part): Line[] =>
  spans.flatMap(({ start, end }) =>
    Array.from(source.shape.slice(start, end).matchAll(/\S.*/g), ({ 0: text, index }) => ({
      source,
      start: start + index,
      end: start + index + text.length,
    })),
  );

const lineText = ({ source, start, end }: Line) => source.code.slice(start, end);
const lineKey = (line: Line) => fingerprintOf(line.source, line).replace(/ ,$/, '');

/** The parts that were taken away and those that were put in, other than by moving or reformatting them. */
function changedParts(before: Part[], after: Part[]): [Part[], Part[]] {
  const [removed, added] = unmatched(before, after, (part) => `${part.skip} ${textOf(part)}`);
  if (!removed.length || !added.length) return [removed, added];
  const bySize = groupBy([...removed, ...added], (part) => `${roughSize(part)}`);
  const unique = new Map([...bySize].flatMap(([size, parts]) => (parts.length === 1 ? [[parts[0], size]] : [])));
  return unmatched(removed, added, (part) => unique.get(part) ?? `${part.skip} ${fingerprint(part)}`);
}

/** Parts are compared across files, so that one which only moved is not new. */
function compareParts(before: Part[], after: Part[]): TestChange {
  const [removed, added] = changedParts(before, after);
  const ran = removed.filter(({ skip }) => mayRun(skip));
  const byName = groupBy(ran, ({ name = '' }) => name);
  const removedLines = lazy(() => new Set(ran.flatMap(linesOf).map(lineKey)));

  const isNewTest = (part: Part) => {
    const earlier = part.name ? byName.get(part.name) : undefined;
    if (!mayRun(part.skip) || (part.skip && earlier?.every(({ skip }) => !skip))) return false;
    const isUnskipped = !part.skip && earlier?.every(({ skip }) => skip);
    const lines = earlier
      ? unmatched(...unmatched(isUnskipped ? [] : earlier.flatMap(linesOf), linesOf(part), lineText), lineKey)[1]
      : linesOf(part).filter((line) => !removedLines().has(lineKey(line)));
    const gained = lines.map((line) => part.source.withoutStrings(line).trim()).filter((code) => /[\w"]/.test(code));
    return gained.length > 0 && part.isTestedBy(gained, earlier !== undefined);
  };
  const found = added.find(isNewTest);
  if (found) return { path: found.path };

  for (const { path, skip, isTestedBy } of added.filter(({ isCase }) => isCase)) {
    if (skip === 'unfocused') return { whyNot: `A test in ${path} is left out by another's \`.only\`.` };
    if (skip) return { whyNot: `A test in ${path} is skipped, so it does not count.` };
    if (!isTestedBy([], false)) return { whyNot: `A test in ${path} is empty, so it does not count.` };
  }
  return {};
}

export function compareTests(files: FileVersions[]): TestChange {
  const changed = files.filter(({ path, before, after }) => before !== after && mayHoldTests(path));
  const [oldParts, newParts]: [Part[][], Part[][]] = [[], []];
  for (const file of changed) {
    const { path } = file;
    const { before, after, unchanged } = withoutUnchangedCases(file.before, file.after);
    const source = SourceText.of(path, after);
    const isData = isFixture(path, source !== undefined);
    if (source && !isData && testFormsFor(source).length) {
      oldParts.push(partsOf(path, SourceText.of(path, before), unchanged));
      newParts.push(partsOf(path, source, unchanged));
    } else if (gainsLine(file, isData && !source)) return { path };
  }
  const result = compareParts(oldParts.flat(), newParts.flat());
  const edited = changed.find(({ after }) => after)?.path;
  if (result.path || result.whyNot || !edited) return result;
  return { whyNot: `${edited} changed, but no test case in it is new or has a new line of code.` };
}
