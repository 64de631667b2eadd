// Build output is copied only if it was built from the code that the copy holds. Otherwise the copy builds its own.
import { basename, join, posix } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { Git } from '../../../project/repo/git/git.ts';
import { LONG_GIT_TIMEOUT } from '../../../project/repo/start-branch.ts';
import { isFolder, readText, statOf, walkFiles } from '../../../shared/files.ts';
import { tryParseJson } from '../../../shared/json.ts';
import type { CheckCommand } from '../find-commands.ts';
import { selfAndParents } from '../folder-index.ts';
import { type CopyContents, readUncommittedPaths } from './repository.ts';

const OUTPUT_FOLDER = /^(dist([-_.].+)?|build|out|lib|esm?|cjs|umd|\.next|\.output)$/;
const COMPILED_SCRIPT = /\.(d\.[cm]?ts|[cm]?js)(\.map)?$/;
const NATIVE_OUTPUT = /\.(so|pyd|dylib|dll|node|o|a)$/;
const NATIVE_SOURCE = /\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|rs|f90)$/;
const ENTRY_FIELDS = ['main', 'module', 'browser', 'types', 'bin', 'exports'];
const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];

interface Package {
  folder: string;
  name?: string;
  /** Its entry points, such as `main` and `exports`, relative to the project root. */
  entries: string[];
  dependencies: string[];
  scripts: Record<string, string>;
}

type BuildCommand = Pick<CheckCommand, 'folder' | 'command'>;

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

function readPackage(root: string, folder: string): Package {
  const manifest = tryParseJson(readText(join(root, folder, 'package.json'))) ?? {};
  return {
    folder,
    name: manifest.name,
    entries: ENTRY_FIELDS.flatMap((field) => stringsIn(manifest[field])).map((path) => posix.join(folder, path)),
    dependencies: DEPENDENCY_FIELDS.flatMap((field) => Object.keys(manifest[field] ?? {})),
    scripts: manifest.scripts ?? {},
  };
}

/** The packages of a copy. The root counts as one, whether or not it has a package.json. */
class Packages {
  readonly #byFolder: Map<string, Package>;

  constructor(root: string, files: readonly string[]) {
    const folders = files.filter((path) => basename(path) === 'package.json').map((path) => posix.dirname(path));
    this.#byFolder = new Map(['.', ...folders].map((folder) => [folder, readPackage(root, folder)]));
  }

  get all(): Package[] {
    return [...this.#byFolder.values()];
  }

  ownerOf(path: string): Package {
    return selfAndParents(posix.dirname(path)).flatMap((folder) => this.#byFolder.get(folder) ?? [])[0] as Package;
  }

  /** These packages and the workspace packages that they depend on, with dependencies first. */
  withDependencies(packages: Package[], seen = new Set<Package>()): Package[] {
    return packages.flatMap((it) => {
      if (seen.has(it)) return [];
      seen.add(it);
      const direct = this.all.filter(({ name }) => name && it.dependencies.includes(name));
      return [...this.withDependencies(direct, seen), it];
    });
  }
}

/** Whether an ignored path looks like build output. `tracked` holds the tracked files and their folders. */
function isOutput(path: string, { entries }: Package, tracked: ReadonlySet<string>): boolean {
  const isCompiled = ['.ts', '.tsx', '.mts', '.cts'].some((end) => tracked.has(path.replace(COMPILED_SCRIPT, end)));
  const isEntry = entries.some((entry) => `${entry}/`.startsWith(`${path}/`));
  const inOutputFolder = selfAndParents(path).some((it) => !tracked.has(it) && OUTPUT_FOLDER.test(basename(it)));
  return isCompiled || isEntry || inOutputFolder || NATIVE_OUTPUT.test(path);
}

const newestMtime = (files: string[]): number =>
  files.reduce((time, file) => Math.max(time, statOf(file)?.mtimeMs ?? 0), 0);

/** The paths at which the copy differs from the person's disk. */
async function differingPaths(project: Project, { commit, fromDisk }: CopyContents): Promise<string[]> {
  const { worktree } = project.requireCheckout();
  const args = ['diff-index', '--cached', '-z', '--name-only', commit ?? (await worktree.emptyTree())];
  const committed = await worktree.git.fields(args, LONG_GIT_TIMEOUT);
  const same = new Set(fromDisk);
  return [...committed, ...(await readUncommittedPaths(worktree))].filter((path) => !same.has(path));
}

/** Whether a test file or the test script mentions a package's name or output, and so probably loads it. */
async function isUsedByTests(project: Project, git: Git, { name, folder, scripts }: Package, outputs: string[]) {
  const outputRoots = [...new Set(outputs.map((path) => posix.relative(folder, path).replace(/\/.*/, '')))];
  const words = [...outputRoots, ...(name ? [name] : [])];
  const patterns = words.flatMap((word) => [`/${word}`, `'${word}`, `"${word}`]).concat("..'", '.."', "../'", '../"');
  const options = { input: patterns.join('\n'), tolerate: [1], ...LONG_GIT_TIMEOUT };
  const matches = await git.fields(['grep', '-z', '-l', '-F', '-f', '-', '--', folder], options);
  const isInTestFile = matches.some((path) => project.classOf(path) === 'test');
  return isInTestFile || outputRoots.some((top) => scripts.test?.includes(top));
}

function packageManagerOf(root: string): string {
  const lockfiles = { pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock', bun: 'bun.lock' };
  return Object.entries(lockfiles).find(([, file]) => statOf(join(root, file)))?.[0] ?? 'npm';
}

/** Finds the `ignored` paths built from other code than the copy's, and the commands that rebuild those it needs. */
export async function findStaleBuildOutput(
  project: Project,
  root: string,
  contents: CopyContents,
  ignored: readonly string[],
): Promise<{ stale: ReadonlySet<string>; builds: BuildCommand[] }> {
  const git = new Git(root, project.caller.env);
  const files = ignored.length ? await git.fields(['ls-files', '-z'], LONG_GIT_TIMEOUT) : [];
  const [packages, tracked] = [new Packages(root, files), new Set(files.flatMap(selfAndParents))];
  const outputs = ignored.filter((path) => isOutput(path, packages.ownerOf(path), tracked));
  if (!outputs.length) return { stale: new Set(), builds: [] };

  const isSource = (path: string) => !['test', 'docs', 'spec'].includes(project.classOf(path));
  const differing = [...(await differingPaths(project, contents)), ...(contents.willChange ?? [])].filter(isSource);
  const sources = files.filter(isSource).map((path) => ({ path, owner: packages.ownerOf(path) }));
  const onDisk = (path: string) => join(project.root, path);
  const isStale = (built: string[], isInput: (path: string, owner: Package) => boolean) =>
    differing.some((path) => isInput(path, packages.ownerOf(path))) ||
    newestMtime(sources.filter(({ path, owner }) => isInput(path, owner)).map(({ path }) => onDisk(path))) >
      newestMtime(built.map(onDisk).flatMap((path) => (isFolder(path) ? [...walkFiles(path)] : path)));

  const stale: string[] = [];
  const builds: BuildCommand[] = [];
  const native = outputs.filter((path) => NATIVE_OUTPUT.test(path));
  if (native.length && isStale(native, (path) => NATIVE_SOURCE.test(path))) {
    stale.push(...native);
    if (tracked.has('setup.py')) builds.push({ folder: '.', command: 'python3 setup.py build_ext --inplace' });
  }
  const rootPackage = packages.ownerOf('package.json');
  const builders = new Set<Package>();
  for (const owner of packages.withDependencies(packages.all)) {
    const built = outputs.filter((path) => packages.ownerOf(path) === owner && !NATIVE_OUTPUT.test(path));
    // A bundle may contain the code of the package's dependencies, so those are inputs too.
    const inputs = new Set(built.length ? packages.withDependencies([owner]) : []);
    if (!built.length || !isStale(built, (_, it) => owner === rootPackage || inputs.has(it))) continue;
    stale.push(...built);
    const builder = [owner, rootPackage].find(({ scripts }) => scripts.build);
    const isDependency = packages.all.some(({ dependencies }) => owner.name && dependencies.includes(owner.name));
    if (builder && (isDependency || (await isUsedByTests(project, git, owner, built)))) builders.add(builder);
  }
  // The root's build script goes last, as it may use the other packages' output.
  const ordered = [...builders].sort((a, b) => Number(a === rootPackage) - Number(b === rootPackage));
  builds.push(...ordered.map(({ folder }) => ({ folder, command: `${packageManagerOf(root)} run build` })));
  return { stale: new Set(stale), builds };
}
