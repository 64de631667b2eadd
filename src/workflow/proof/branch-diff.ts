// What a branch changes, sorted into code and the things that test it.
import type { Project } from '../../project/project.ts';
import { isExemptFile, natureOf, ownChange } from '../../project/repo/behaviour/harmless-change.ts';
import { isSupportingCode } from '../../project/repo/behaviour/supporting-code.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { splitInlineTests, supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { fileStem } from '../../project/repo/test-path.ts';
import { findTestCases, type TestCase } from '../../project/repo/tests/test-cases.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { splitLines } from '../../shared/text.ts';
import type { CheckableCode } from '../checks/checkable-code.ts';
import { GITLINK_MODE } from '../checks/file-listing.ts';
import { changesTestConfig } from '../checks/test-config/change.ts';
import { isTestConfigFile } from '../checks/test-config.ts';
import { similarity, wordsIn } from './mentions.ts';
import { analyseSourceChanges, type SourceChanges } from './source-changes.ts';

const SIDES = ['base', 'branch'] as const;
export type Side = (typeof SIDES)[number];

export interface ChangedFile {
  path: string;
  /** `inline-tests` is a source file whose own tests changed. `code` is all else that tests may depend on, data too. */
  role: 'test' | 'test-config' | 'inline-tests' | 'code';
  /** Undefined where the file does not exist. Not read for `code` that is neither source nor docs. */
  base?: string;
  branch?: string;
}

const SIMILAR_FILE = 0.5;

const withoutLineEndings = (text: string) => splitLines(text).join('\n');

/** Whether the file is source that tests should hold. */
const isProductSource = (project: Project, { path, role, base, branch }: ChangedFile): boolean =>
  role !== 'test-config' && !isSupportingCode(path) && project.classOf(path, branch ?? base) === 'source';

/** The files that are as a revert or a cherry-pick left them, and with those the source that needs no test of its own. */
async function findHarmless(checkout: Checkout, files: ChangedFile[], sources: ChangedFile[], inCi: boolean) {
  const [replayed, harmless] = [new Set<string>(), new Set<string>()];
  for (const file of files.filter((it) => sources.includes(it) || it.role === 'test')) {
    const { path, base = '', branch: after = '' } = file;
    const { before } = await ownChange(checkout, { path, before: base, after });
    if (before !== base && withoutLineEndings(before) === withoutLineEndings(after)) replayed.add(path);
    if (!sources.includes(file)) continue;
    if ((await isExemptFile(checkout, path, { inCi })) || (await natureOf(path, before, after)).kind === 'none')
      harmless.add(path);
  }
  return { replayed, harmless };
}

async function roleOf(project: Project, file: Omit<ChangedFile, 'role'>): Promise<ChangedFile['role']> {
  const { path, base = '', branch = '' } = file;
  if (project.classOf(path) === 'test') return 'test';
  if (
    await changesTestConfig(
      project,
      path,
      async () => base,
      async () => branch,
    )
  )
    return 'test-config';
  const inlineTests = (text: string) => withoutLineEndings(splitInlineTests(path, text).tests);
  return supportsInlineTests(path) && inlineTests(base) !== inlineTests(branch) ? 'inline-tests' : 'code';
}

export class BranchDiff {
  readonly #cases = new Map<string, Promise<TestCase[]>>();

  private constructor(
    readonly versions: Record<Side, CheckableCode>,
    readonly files: readonly ChangedFile[],
    readonly sourcePaths: readonly string[],
    readonly source: SourceChanges,
    /** The test command or the runner's configuration changed. */
    readonly hasNewTestSetup: boolean,
    /** The files that are as a revert or a cherry-pick left them. */
    readonly replayed: ReadonlySet<string>,
    /** Each source file is generated, a migration or replayed, or its change does nothing. */
    readonly isHarmless: boolean,
  ) {}

  static async load(project: Project, versions: Record<Side, CheckableCode>, inCi: boolean): Promise<BranchDiff> {
    const { base, branch } = versions;
    const isSubmodule = (path: string) =>
      [base, branch].some(({ version }) => version.files.get(path)?.startsWith(GITLINK_MODE));
    const read = async ({ version }: CheckableCode, path: string) =>
      version.files.has(path) ? ((await version.read(path)) ?? '') : undefined;
    const paths = branch.version.pathsDifferingFrom(base.version).filter((path) => !isSubmodule(path));
    const files = await Promise.all(
      paths.map(async (path): Promise<ChangedFile> => {
        // A file without an extension may be a script, which only its text shows.
        const needsText =
          ['source', 'test', 'docs'].includes(project.classOf(path)) || isTestConfigFile(path) || !/\.\w+$/.test(path);
        const file = needsText ? { path, base: await read(base, path), branch: await read(branch, path) } : { path };
        return { ...file, role: await roleOf(project, file) };
      }),
    );
    const sources = files.filter((file) => isProductSource(project, file));
    const source = await analyseSourceChanges(sources.map((it) => ({ ...it, before: it.base, after: it.branch })));
    const { replayed, harmless } = await findHarmless(project.requireCheckout(), files, sources, inCi);
    const commandsOf = async (code: CheckableCode) =>
      JSON.stringify((await code.commands('test')).map(({ folder, command }) => [folder, command]));
    const hasNewTestSetup =
      files.some(({ role }) => role === 'test-config') || (await commandsOf(base)) !== (await commandsOf(branch));
    return new BranchDiff(
      versions,
      files,
      sources.map(({ path }) => path),
      { ...source, functions: source.functions.filter(({ file }) => !harmless.has(file)) },
      hasNewTestSetup,
      replayed,
      harmless.size === sources.length,
    );
  }

  /** The changed files that hold tests or support them. */
  get testFiles(): ChangedFile[] {
    return this.files.filter(({ role }) => role === 'test' || role === 'inline-tests');
  }

  /** The names that only one side's code has, with those of the source files that only it has. */
  namesOnlyOn(side: Side): Set<string> {
    const other = side === 'base' ? 'branch' : 'base';
    const files = this.files.filter((it) => this.sourcePaths.includes(it.path) && it[other] === undefined);
    const names = side === 'base' ? this.source.removedNames : this.source.addedNames;
    return new Set([...names, ...files.map(({ path }) => fileStem(path))]);
  }

  /** Options and the like, which no declaration names: the words that left the source, and left the docs as code. */
  get retiredNames(): Set<string> {
    const sources = this.files.filter(({ path }) => this.sourcePaths.includes(path));
    const [before, after] = SIDES.map((side) => new Set(sources.flatMap((file) => wordsIn(file[side]))));
    const undocumented = this.files
      .filter(({ path }) => /\.(mdx?|rst)$/i.test(path))
      .flatMap(({ base = '', branch }) => {
        const kept = new Set(wordsIn(branch));
        return wordsIn(base.match(/`[^`\n]+`/g)?.join()).filter((word) => !kept.has(word));
      });
    return new Set(undocumented.filter((word) => before?.has(word) && !after?.has(word)));
  }

  /** A test file's text on `side`. For a file that was renamed, that of the most similar file which only `side` has. */
  counterpartOf(file: ChangedFile, side: Side): string {
    const other = side === 'base' ? 'branch' : 'base';
    const likeness = (it: ChangedFile) => similarity(wordsIn(it[side]), wordsIn(file[other]));
    const candidates = this.testFiles.filter((it) => it[other] === undefined && likeness(it) >= SIMILAR_FILE);
    return file[side] ?? candidates.sort((a, b) => likeness(b) - likeness(a))[0]?.[side] ?? '';
  }

  casesIn(side: Side, path: string): Promise<TestCase[]> {
    const { version } = this.versions[side];
    return getOrCompute(this.#cases, `${side} ${path}`, async () =>
      version.files.has(path) ? findTestCases(path, (await version.read(path)) ?? '') : [],
    );
  }
}
