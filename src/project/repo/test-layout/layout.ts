// A project's sources and tests in one language, as seen from one source file.

import { posix } from 'node:path';
import { getOrCompute } from '../../../shared/lazy.ts';
import type { Checkout } from '../checkout.ts';
import {
  familyOf,
  isEntryFile,
  isMarkedAsTest,
  isModelTest,
  type NamedFile,
  nameKey,
  segments,
  sharedDepth,
  sourceFile,
  testFile,
} from './test-names.ts';

/** The files that make a folder a package. `apps.py` marks a Django app. */
const MANIFESTS: Record<string, RegExp> = {
  js: /^(package\.json|deno\.jsonc?)$/,
  py: /^(pyproject\.toml|setup\.(py|cfg)|manage\.py|apps\.py)$/,
  jvm: /^(pom\.xml|build\.(gradle(\.kts)?|sbt))$/,
  dotnet: /\.(cs|fs|vb)proj$/,
  rb: /^Gemfile$|\.gemspec$/,
  rs: /^Cargo\.toml$/,
  ex: /^mix\.exs$/,
  php: /^composer\.json$/,
  dart: /^pubspec\.yaml$/,
  swift: /^Package\.swift$/,
};

/** Only this many of the nearest tests are studied, so that a huge repository costs little more than listing it. */
const MAX_TESTS = 400;
const MAX_NAMESAKES = 100;
const PLAIN_FOLDER = /^(src|source|lib|app|main|java|kotlin|scala|unit|_*(tests?|specs?)_*)$/i;

/** The folder names that say what a file is about. `Shop.Tests` gives the same as `Shop`. */
const topicsOf = (dir: string): string[] =>
  segments(dir).flatMap((name) => (PLAIN_FOLDER.test(name) ? [] : nameKey(name.replace(/\.?(Unit)?Tests?$/, ''))));

/** Higher, the more alike the folders of a test and a source are. */
export function likeness(test: NamedFile, source: NamedFile): number {
  const [ofTest, ofSource] = [topicsOf(test.dir), topicsOf(source.dir)];
  const shared = ofSource.filter((name) => ofTest.includes(name)).length;
  const isNamesake = nameKey(test.subject) === nameKey(source.subject);
  return 4 * shared - ofSource.length - ofTest.length + sharedDepth(test.dir, source.dir) / 10 + (isNamesake ? 0.5 : 0);
}

export class Layout {
  readonly source: NamedFile;
  readonly family: string;
  /** The folder of the source's package. */
  readonly home: string;
  readonly sources: NamedFile[];
  /** The tests to learn from, nearest first. */
  readonly tests: NamedFile[];
  readonly packages = new Set<string>();
  readonly #tested = new Map<NamedFile, NamedFile | undefined>();
  readonly #byName = new Map<string, NamedFile[]>();

  constructor(
    readonly checkout: Checkout,
    readonly paths: readonly string[],
    source: string,
    endToEndFolders: readonly string[],
  ) {
    this.source = sourceFile(source);
    this.family = familyOf(this.source.ext);
    this.sources = [this.source];
    const families = new Map<string, string>();
    const tests: NamedFile[] = [];
    for (const path of paths) {
      if (MANIFESTS[this.family]?.test(posix.basename(path))) this.packages.add(posix.dirname(path));
      const ext = posix.extname(path);
      if (path === source || !ext || getOrCompute(families, ext, () => familyOf(ext)) !== this.family) continue;
      if (!/test|spec/i.test(path) || checkout.classOf(path) !== 'test') this.sources.push(sourceFile(path));
      else if (!endToEndFolders.some((dir) => path.startsWith(dir))) tests.push(testFile(path));
    }
    this.home = this.packageOf(this.source.dir);
    for (const file of this.sources) {
      const names = isEntryFile(file) ? [file.subject, posix.basename(file.dir)] : [file.subject];
      for (const name of names) getOrCompute(this.#byName, nameKey(name), () => []).push(file);
    }
    this.tests = this.#nearest(tests);
  }

  #nearest(all: NamedFile[]): NamedFile[] {
    const { source, family } = this;
    const [key, topics] = [nameKey(source.subject), topicsOf(source.dir)];
    const byFolder = new Map<string, number>();
    const nearness = ({ dir, subject }: NamedFile) =>
      (nameKey(subject) === key ? 2 : 0) +
      getOrCompute(byFolder, dir, () => {
        const shared = topicsOf(dir).filter((name) => topics.includes(name)).length;
        return (this.packageOf(dir) === this.home ? 100 : 0) + 3 * shared + sharedDepth(dir, source.dir);
      });
    const ranked = all.map((test) => ({ test, rank: nearness(test) })).sort((a, b) => b.rank - a.rank);
    const tests: NamedFile[] = [];
    for (const { test } of ranked)
      if (tests.length < MAX_TESTS && isModelTest(test.path, source.path)) tests.push(test);
    // Mocha, AVA, Cargo and others run every file in a folder. Elsewhere, a file with no mark in its name is a helper.
    // So are `TestClock.cs` and `test-utils.ts`, among tests that end with their mark.
    const suffixed = tests.filter(({ suffix }) => suffix);
    const marked =
      suffixed.length > 0.8 * tests.filter(isMarkedAsTest).length ? suffixed : tests.filter(isMarkedAsTest);
    const plain = tests.filter((test) => !isMarkedAsTest(test) && !/\/(helpers?|utils?|common|lib)$/.test(test.dir));
    const runsPlain = !['py', 'rb', 'jvm', 'dotnet', 'php', 'ex', 'dart'].includes(family);
    return runsPlain && plain.length > 2 * marked.length ? tests.filter((test) => plain.includes(test)) : marked;
  }

  packageOf(dir: string): string {
    return dir === '.' || this.packages.has(dir) ? dir : this.packageOf(posix.dirname(dir));
  }

  /** The source file that a test is named after. */
  sourceOf(test: NamedFile): NamedFile | undefined {
    return getOrCompute(this.#tested, test, () => this.#findSource(test));
  }

  #findSource(test: NamedFile): NamedFile | undefined {
    const own = this.packageOf(test.dir);
    // A package of tests alone, as in .NET, tests the others. So may tests at the top of a workspace.
    const testsOthers = own === '.' || this.family === 'dotnet' || /test/i.test(posix.basename(own));
    let best: { file: NamedFile; score: number } | undefined;
    const namesakes = this.#byName.get(nameKey(test.subject)) ?? [];
    // There may be thousands of `index.ts`. Those in a folder that the test's path names are enough to choose from.
    const folders = new Set(segments(test.dir).slice(-2));
    const isNear = ({ dir }: NamedFile) =>
      dir.startsWith(own === '.' ? '' : own) && folders.has(dir.slice(dir.lastIndexOf('/') + 1));
    for (const file of namesakes.length > MAX_NAMESAKES ? namesakes.filter(isNear) : namesakes) {
      const home = this.packageOf(file.dir);
      if (home !== own && !testsOthers && !home.startsWith(`${own}/`)) continue;
      const score = likeness(test, file) + (home === own ? 10 : 0);
      if (!best || score > best.score) best = { file, score };
    }
    return best?.file;
  }

  /** A file's text in the source's package or, failing that, at the root. */
  async readConfig(name: RegExp): Promise<string> {
    for (const dir of new Set([this.home, '.'])) {
      const names = (await this.checkout.list(dir)).filter((entry) => name.test(entry));
      const texts = await Promise.all(names.map((entry) => this.checkout.read(posix.join(dir, entry))));
      if (texts.length) return texts.join('\n');
    }
    return '';
  }
}

/** Playwright's tests are named like any others, so only its configuration tells them apart. */
async function playwrightFolders(checkout: Checkout, paths: readonly string[], source: string): Promise<string[]> {
  const configs = paths.filter((path) => /(^|\/)playwright\.config\.\w+$/.test(path)).slice(0, 20);
  const folders = await Promise.all(
    configs.map(async (path) => {
      const dir = /\btestDir\s*:\s*['"`]([^'"`]+)/.exec((await checkout.read(path)) ?? '')?.[1];
      return dir ? posix.join(posix.dirname(path), dir, '/') : [];
    }),
  );
  return folders.flat().filter((dir) => !source.startsWith(dir));
}

export async function readLayout(checkout: Checkout, source: string): Promise<Layout> {
  const { files } = checkout.pending;
  const listed = new Set([...(await checkout.worktree.filesUnder('')), ...files.keys()]);
  const paths = [...listed].filter((path) => !files.get(path)?.deleted);
  return new Layout(checkout, paths, source, await playwrightFolders(checkout, paths, source));
}
