import { posix } from 'node:path';
import { absoluteFrom, relativePosixPath, resolveRealPath } from '../../../shared/files.ts';
import { lazy } from '../../../shared/lazy.ts';
import { nextSpecNumber, parseNumberedName, slugify, specMatchScore, taskIdIn } from '../branch-spec-names.ts';
import { changedFiles } from '../changed-files.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { isArchived, isSpecName, isSuperpowersFolder, type SpecFolders, specFolders } from './spec-folders.ts';
import { isSpecWritten } from './spec-text.ts';

export interface Spec {
  /** Its folder from the repository root, or its file if it has no folder. */
  path: string;
  /** Its main file, which may not exist yet. */
  document: string;
  written: boolean;
}

const SPEC_KIT_POINTER = '.specify/feature.json';
const ROOT_SPECS = ['SPEC.md', 'Spec.md', 'spec.md'];
const DEFAULT_DOCUMENTS = [
  ['openspec/changes', 'proposal.md'],
  ['.kiro/specs', 'requirements.md'],
];

/** The git setting where `strut spec use` stores its choice. Git renames and deletes it along with the branch. */
export const specChoiceConfigKey = (branch: string): string => `branch.${branch}.strutspec`;

const defaultDocumentIn = (folder: string) => DEFAULT_DOCUMENTS.find(([end]) => `/${folder}`.endsWith(`/${end}`))?.[1];
const isFile = (path: string) => /\.md$/i.test(path);
const nameOf = (path: string) => posix.basename(path).replace(/\.md$/i, '');

/** Finds the spec that belongs to a branch. */
class SpecFinder {
  constructor(private readonly checkout: Checkout) {}

  get #folders(): SpecFolders {
    return specFolders(this.checkout.policy);
  }

  /** The specs in the folders that policy names outright. Listing them needs no git. */
  readonly #listedPaths = lazy(async (): Promise<string[]> => {
    const inFolder = async (folder: string) =>
      (await this.checkout.list(folder)).filter(isSpecName).map((name) => `${folder}/${name}`);
    return (await Promise.all(this.#folders.named.map(inFolder))).flat();
  });

  /** The specs that git tracks in the folders that match a glob. The index is read, as walking a huge tree is slow. */
  readonly #trackedPaths = lazy(async (): Promise<string[]> => {
    const { worktree } = this.checkout;
    const { pathspecs, key } = this.#folders;
    if (!pathspecs.length || worktree.isBare()) return [];
    return worktree.cached(`specs ${key}`, async (watch) => {
      watch([worktree.indexPath]);
      return this.#folders.specsOf(await worktree.git.fields(['ls-files', '-z', '--', ...pathspecs]));
    });
  });

  /** Every spec, but for the changes that OpenSpec archived before this branch. */
  readonly allPaths = lazy(async (): Promise<string[]> => {
    const tracked = (await this.#trackedPaths()).filter((path) => !isArchived(path));
    const changed = await this.#changedSpecs(this.checkout);
    return [...new Set([...(await this.#listedPaths()), ...tracked, ...changed])];
  });

  /** The branch's spec, if someone has written it. */
  async findWritten(): Promise<Spec | undefined> {
    const spec = await this.#branchSpec();
    return spec?.written ? spec : undefined;
  }

  /** The branch's spec, written or not, else where a new one belongs. */
  async findOrDefault(): Promise<Spec> {
    const { branch = 'change' } = await this.checkout.head();
    return (await this.#branchSpec()) ?? this.load(await this.newSpecPath(branch));
  }

  /** Where a new spec of this name goes, in the layout that the project already has. */
  async newSpecPath(name: string): Promise<string> {
    const all = await this.#listedPaths();
    const { named } = this.#folders;
    const folder =
      named.find((dir) => all.some((path) => posix.dirname(path) === dir)) ??
      named[0] ??
      (await this.#firstGlobbedFolder());
    const leaf = posix.basename(name);
    const { number, slug } = parseNumberedName(leaf);
    const topic = slug || leaf.replace(number ?? '', '');
    if (isSuperpowersFolder(folder))
      return `${folder}/${slugify(`${new Date().toISOString().slice(0, 10)} ${topic} design`)}.md`;
    const prefix = defaultDocumentIn(folder) ? '' : (number ?? nextSpecNumber(all.map(nameOf)));
    return posix.join(folder, slugify(`${prefix} ${topic}`));
  }

  async #firstGlobbedFolder(): Promise<string> {
    const tracked = (await this.#trackedPaths()).find((path) => !isArchived(path));
    return tracked ? posix.dirname(tracked) : this.#folders.exampleIn(this.checkout.worktree.root);
  }

  /** A name for a new branch: that of the spec being drafted, else the next number and `topic`. */
  async branchNameFor(topic: string): Promise<string> {
    const [drafted] = await this.#changedOnBranch();
    if (drafted && !(await this.checkout.hasBranch(slugify(nameOf(drafted))))) return slugify(nameOf(drafted));
    const branches = [...(await this.checkout.worktree.refs()).keys()];
    return slugify(
      `${nextSpecNumber([...(await this.#listedPaths()), ...(await this.#trackedPaths()), ...branches].map(nameOf))} ${topic}`,
    );
  }

  async load(path: string): Promise<Spec> {
    const { checkout } = this;
    const names = isFile(path) ? [] : await checkout.list(path);
    const allowed = checkout.policy.specs.documents;
    // An exact match comes first, because SPEC.md may be only the source that spec.md was written from.
    const present = allowed.flatMap((wanted) =>
      names.includes(wanted) ? wanted : names.filter((name) => name.toLowerCase() === wanted.toLowerCase()),
    );
    const documents = isFile(path) ? [path] : present.map((name) => `${path}/${name}`);
    const template = await this.#specKitTemplates(posix.dirname(posix.dirname(path)));
    for (const document of documents) {
      const written =
        checkout.hasUnknownContent(document) || isSpecWritten((await checkout.read(document)) ?? '', template);
      if (written) return { path, document, written };
    }
    const defaultName =
      allowed.find((name) => name === defaultDocumentIn(posix.dirname(path))) ?? allowed[0] ?? 'spec.md';
    return { path, document: documents[0] ?? `${path}/${defaultName}`, written: false };
  }

  /** The text of every template that Spec Kit might have copied, in this package or at the root. */
  async #specKitTemplates(packageFolder: string): Promise<string> {
    const { checkout } = this;
    const folders: string[] = [];
    for (const kit of new Set([posix.join(packageFolder, '.specify'), '.specify'])) {
      const presets = (await checkout.list(`${kit}/presets`)).map((name) => `${kit}/presets/${name}/templates`);
      folders.push(`${kit}/templates`, `${kit}/templates/overrides`, ...presets);
    }
    return (await Promise.all(folders.map((folder) => checkout.read(`${folder}/spec-template.md`)))).join('\n');
  }

  /** The first written spec that belongs to the branch, else the first unwritten one. The cheapest searches come first. */
  readonly #branchSpec = lazy(async (): Promise<Spec | undefined> => {
    let unwritten: Spec | undefined;
    const searches = [
      () => this.#chosenByCommand(),
      async () => this.#matchingBranchName(await this.#listedPaths()),
      () => this.#chosenBySpecKit(),
      () => this.#changedOnBranch(),
      async () => this.#matchingBranchName((await this.#trackedPaths()).filter((path) => !isArchived(path))),
      () => this.#changedAnywhere(),
    ];
    for (const find of searches) {
      for (const path of await find()) {
        const spec = await this.load(path);
        if (spec.written) return spec;
        unwritten ??= spec;
      }
    }
    return unwritten;
  });

  /** The files that the branch changes in the places where specs live. */
  readonly #changedFiles = lazy(async (): Promise<string[]> => {
    const { checkout } = this;
    const places = [...this.#folders.named, SPEC_KIT_POINTER, ...ROOT_SPECS];
    const isRelevant = (path: string) => places.some((place) => `${path}/`.startsWith(`${place}/`));
    const relevantChanges = async (view: Checkout) =>
      (await changedFiles(view)).flatMap(({ path, deleted }) => (isRelevant(path) && !deleted ? [path] : []));
    if ([...checkout.pending.files.keys()].some(isRelevant)) return relevantChanges(checkout);
    const cached = await checkout.cached(`changed ${places}`, async (current, watch) => {
      for (const place of places) await current.watchPath(watch, place);
      return relevantChanges(current);
    });
    return cached ?? relevantChanges(checkout);
  });

  async #chosenByCommand(): Promise<string[]> {
    const { branch } = await this.checkout.head();
    const choice = branch && (await this.checkout.worktree.config()).get(specChoiceConfigKey(branch));
    return choice ? [choice] : [];
  }

  async #matchingBranchName(paths: string[]): Promise<string[]> {
    const { branch = '' } = await this.checkout.head();
    const scored = paths.map((path) => ({ path, score: specMatchScore(nameOf(path), branch) }));
    const best = scored.reduce((highest, { score }) => Math.max(highest, score), 1);
    const matches = scored.filter(({ score }) => score === best).map(({ path }) => path);
    if (!matches.length || taskIdIn(branch)) return matches;
    // 001-cart-coupons would match specs/001-cart, but stacked on the branch 001-cart it is another change.
    const { name: parent = '' } = (await this.checkout.parent()) ?? {};
    return matches.filter((path) => specMatchScore(nameOf(path), parent) <= best);
  }

  async #chosenBySpecKit(): Promise<string[]> {
    const { checkout } = this;
    const quoted = /"feature_directory"\s*:\s*"([^"]+)"/.exec((await checkout.read(SPEC_KIT_POINTER)) ?? '')?.[1];
    if (!quoted || !(await this.#changedFiles()).includes(SPEC_KIT_POINTER)) return [];
    const { root } = checkout.worktree;
    const path = relativePosixPath(root, resolveRealPath(absoluteFrom(root, quoted.replace(/\\+\/?/g, '/'))));
    return path.startsWith('..') ? [] : [path];
  }

  async #changedOnBranch(): Promise<string[]> {
    const changed = await this.#changedFiles();
    const inFolders = await this.#namedFirst(this.#folders.specsOf(changed));
    return [...inFolders, ...changed.filter((path) => ROOT_SPECS.includes(path))];
  }

  async #namedFirst(paths: string[]): Promise<string[]> {
    return [...new Set([...(await this.#matchingBranchName(paths)), ...paths])];
  }

  async #changedSpecs(view: Checkout): Promise<string[]> {
    const changed = (await changedFiles(view)).flatMap(({ path, deleted }) => (deleted ? [] : path));
    return this.#namedFirst(this.#folders.specsOf(changed));
  }

  /** A folder that matches a glob can appear anywhere, so only a search that found a written spec is cached. */
  async #changedAnywhere(): Promise<string[]> {
    const { checkout } = this;
    if (!this.#folders.pathspecs.length) return [];
    if (this.#folders.specsOf([...checkout.pending.files.keys()]).length) return this.#changedSpecs(checkout);
    const cached = await checkout.cached(`changed specs ${this.#folders.key}`, async (current, watch) => {
      const paths = await this.#changedSpecs(current);
      for (const path of paths) await current.watchPath(watch, path);
      const specs = await Promise.all(paths.map((path) => this.load(path)));
      return specs.some(({ written }) => written) ? paths : undefined;
    });
    return cached ?? this.#changedSpecs(checkout);
  }
}

export const specFinder = perCheckout((checkout) => new SpecFinder(checkout));

/** The branch's spec, if it has text beyond its template. */
export const branchSpec = perCheckout((checkout) => specFinder(checkout).findWritten());

/** The folder where the branch's spec is, or should go. */
export const branchSpecFolder = perCheckout(async (checkout) => (await specFinder(checkout).findOrDefault()).path);
