// What a branch changes, sorted into code and the things that test it.
import type { Project } from '../../project/project.ts';
import { splitInlineTests, supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { findTestCases, type TestCase } from '../../project/repo/tests/test-cases.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { splitLines } from '../../shared/text.ts';
import type { CheckableCode } from '../checks/checkable-code.ts';
import { GITLINK_MODE } from '../checks/file-listing.ts';
import { isTestConfigFile, testConfigOf } from '../checks/test-config.ts';
import { analyseSourceChanges, type SourceChanges } from './source-changes.ts';

export type Side = 'base' | 'branch';

export interface ChangedFile {
  path: string;
  /** `inline-tests` is a source file whose own tests changed. `code` is all else that tests may depend on, data too. */
  role: 'test' | 'test-config' | 'inline-tests' | 'code';
  /** Undefined where the file does not exist. Not read for `code` that is no source. */
  base?: string;
  branch?: string;
}

/** Programs that show or measure the product, and that no test is expected to hold. */
const NOT_PRODUCT = /^((packages|apps|crates)\/[^/]+\/)?_?(bench(es|marks?)?|examples?|samples?|demos?)\//i;

const withoutLineEndings = (text = '') => splitLines(text).join('\n');

function roleOf(project: Project, { path, base, branch }: Omit<ChangedFile, 'role'>): ChangedFile['role'] {
  if (project.classOf(path) === 'test') return 'test';
  const differs = (part: (path: string, text: string) => string) =>
    withoutLineEndings(base && part(path, base)) !== withoutLineEndings(branch && part(path, branch));
  if (isTestConfigFile(path) && differs(testConfigOf)) return 'test-config';
  return supportsInlineTests(path) && differs((...file) => splitInlineTests(...file).tests) ? 'inline-tests' : 'code';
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
  ) {}

  static async load(project: Project, versions: Record<Side, CheckableCode>): Promise<BranchDiff> {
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
          ['source', 'test'].includes(project.classOf(path)) || isTestConfigFile(path) || !/\.\w+$/.test(path);
        const file = needsText ? { path, base: await read(base, path), branch: await read(branch, path) } : { path };
        return { ...file, role: roleOf(project, file) };
      }),
    );
    const sources = files.filter(
      ({ path, role, base, branch }) =>
        role !== 'test-config' && !NOT_PRODUCT.test(path) && project.classOf(path, branch ?? base) === 'source',
    );
    const source = await analyseSourceChanges(sources.map((it) => ({ ...it, before: it.base, after: it.branch })));
    const commandsOf = async (code: CheckableCode) =>
      JSON.stringify((await code.commands('test')).map(({ folder, command }) => [folder, command]));
    const hasNewTestSetup =
      files.some(({ role }) => role === 'test-config') || (await commandsOf(base)) !== (await commandsOf(branch));
    return new BranchDiff(
      versions,
      files,
      sources.map(({ path }) => path),
      source,
      hasNewTestSetup,
    );
  }

  /** The changed files that hold tests or support them. */
  get testFiles(): ChangedFile[] {
    return this.files.filter(({ role }) => role === 'test' || role === 'inline-tests');
  }

  casesIn(side: Side, path: string): Promise<TestCase[]> {
    const { version } = this.versions[side];
    return getOrCompute(this.#cases, `${side} ${path}`, async () =>
      version.files.has(path) ? findTestCases(path, (await version.read(path)) ?? '') : [],
    );
  }
}
