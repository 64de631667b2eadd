import { posix } from 'node:path';
import { absoluteFrom, relativePosixPath, resolveRealPath } from '../../../shared/files.ts';
import { lazy } from '../../../shared/lazy.ts';
import { nextSpecNumber, parseNumberedName, slugify, specMatchScore } from '../branch-spec-names.ts';
import { changedFiles } from '../changed-files.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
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
const SPEC_KIT_TEMPLATE = '.specify/templates/spec-template.md';
const NOT_A_SPEC = /^(\.|_|(archive|constitution|readme|index|templates?)(\.md)?$)|\.(?!md$)[a-z]+$/i;
const DEFAULT_DOCUMENT: Record<string, string> = {
  'openspec/changes': 'proposal.md',
  '.kiro/specs': 'requirements.md',
};

/** The git setting where `strut spec use` stores its choice. Git renames and deletes it along with the branch. */
export const specChoiceConfigKey = (branch: string): string => `branch.${branch}.strutspec`;

const isFile = (path: string) => /\.md$/i.test(path);
const nameOf = (path: string) => posix.basename(path).replace(/\.md$/i, '');

/** Finds the spec that belongs to a branch. */
class SpecFinder {
  constructor(private readonly checkout: Checkout) {}

  get #folders(): string[] {
    return this.checkout.policy.specs.folders.map((folder) => posix.join(folder, '.'));
  }

  readonly allPaths = lazy(async (): Promise<string[]> => {
    const inFolder = async (folder: string) =>
      (await this.checkout.list(folder)).filter((name) => !NOT_A_SPEC.test(name)).map((name) => `${folder}/${name}`);
    return (await Promise.all(this.#folders.map(inFolder))).flat();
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
    const all = await this.allPaths();
    const folder = this.#folders.find((dir) => all.some((path) => posix.dirname(path) === dir)) ?? this.#folders[0];
    const leaf = posix.basename(name);
    const { number, slug } = parseNumberedName(leaf);
    const prefix = folder && folder in DEFAULT_DOCUMENT ? '' : (number ?? nextSpecNumber(all.map(nameOf)));
    return posix.join(folder ?? 'specs', slugify(`${prefix} ${slug || leaf.replace(number ?? '', '')}`));
  }

  /** A name for a new branch: that of the spec being drafted, else the next number and `topic`. */
  async branchNameFor(topic: string): Promise<string> {
    const [drafted] = await this.#changedOnBranch();
    if (drafted && !(await this.checkout.hasBranch(slugify(nameOf(drafted))))) return slugify(nameOf(drafted));
    const branches = [...(await this.checkout.worktree.refs()).keys()];
    return slugify(`${nextSpecNumber([...(await this.allPaths()), ...branches].map(nameOf))} ${topic}`);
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
    const template = await checkout.read(SPEC_KIT_TEMPLATE);
    for (const document of documents) {
      const written =
        checkout.hasUnknownContent(document) || isSpecWritten((await checkout.read(document)) ?? '', template);
      if (written) return { path, document, written };
    }
    const defaultName =
      allowed.find((name) => name === DEFAULT_DOCUMENT[posix.dirname(path)]) ?? allowed[0] ?? 'spec.md';
    return { path, document: documents[0] ?? `${path}/${defaultName}`, written: false };
  }

  /** The first written spec that belongs to the branch, else the first unwritten one. The cheapest searches come first. */
  readonly #branchSpec = lazy(async (): Promise<Spec | undefined> => {
    let unwritten: Spec | undefined;
    const searches = [this.#chosenByCommand, this.#matchingBranchName, this.#chosenBySpecKit, this.#changedOnBranch];
    for (const find of searches) {
      for (const path of await find.call(this)) {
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
    const places = [...this.#folders, SPEC_KIT_POINTER, ...ROOT_SPECS];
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

  async #matchingBranchName(): Promise<string[]> {
    const { branch = '' } = await this.checkout.head();
    const scored = (await this.allPaths()).map((path) => ({ path, score: specMatchScore(nameOf(path), branch) }));
    const best = scored.reduce((highest, { score }) => Math.max(highest, score), 1);
    return scored.filter(({ score }) => score === best).map(({ path }) => path);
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
    const hasChanged = (spec: string) => changed.some((path) => `${path}/`.startsWith(`${spec}/`));
    const inFolders = (await this.allPaths()).filter(hasChanged);
    return [...inFolders, ...changed.filter((path) => ROOT_SPECS.includes(path))];
  }
}

export const specFinder = perCheckout((checkout) => new SpecFinder(checkout));

/** The branch's spec, if it has text beyond its template. */
export const branchSpec = perCheckout((checkout) => specFinder(checkout).findWritten());

/** The folder where the branch's spec is, or should go. */
export const branchSpecFolder = perCheckout(async (checkout) => (await specFinder(checkout).findOrDefault()).path);
