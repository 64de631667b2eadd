import { join } from 'node:path';
import { type Env, strutDir } from '../../shared/caller.ts';
import { BadInput, errorMessage } from '../../shared/errors.ts';
import { type FileCache, NO_CACHE } from '../../shared/file-cache.ts';
import { readText, resolveRealPath, statOf } from '../../shared/files.ts';
import { shortHash } from '../../shared/hash.ts';
import type { PolicyChange } from './compare.ts';
import { moduleFolders, moduleNamesIn } from './module-folder.ts';
import { DEFAULT_POLICY, mergePolicy, type Policy } from './policy.ts';
import { readPolicyFile } from './read-file.ts';

export const POLICY_FILE_NAMES = ['.strut.yml', '.strut.yaml'];
const GLOBAL_NAMES = ['policy.yml', 'policy.yaml'];

export interface LoadedPolicy {
  /** Leaves out any file that is broken. */
  policy: Policy;
  /** What it would be without the project's own file. */
  global: Policy;
  /** Set where there are modules, trusted or not: strut's folder, which holds the global ones and the trust in others. */
  modulesHome?: string;
  broken?: { cause: string; paths: string[] };
  /** Of what the files say. */
  digest?: string;
  /** Set where `policy` leaves out loosenings that no person has accepted. */
  unaccepted?: { waiting: PolicyChange[]; written: LoadedPolicy };
  /** The global policy, with the project's settings that a person accepted at a prompt. Guards need no trust for those. */
  guardPolicy?: Policy;
  /** Remembers what comparing the policy with its base's has found. Only a real event calls it. */
  saveComparison?(): Promise<void>;
}

/** The names that the global policy may have, then those of the project's. */
export const policyPaths = (root: string, env: Env): string[][] => [
  GLOBAL_NAMES.map((name) => join(strutDir(env), name)),
  POLICY_FILE_NAMES.map((name) => join(root, name)),
];

export const readProjectPolicyText = (root: string): string | undefined =>
  POLICY_FILE_NAMES.map((name) => readText(join(root, name))).find((text) => text !== undefined);

/** The project's policy as it is written, over the global one over the defaults. */
export const loadPolicy = (root: string, env: Env, cache: FileCache = NO_CACHE): Promise<LoadedPolicy> =>
  cache.get(`policy ${root} ${strutDir(env)}`, (watch) => {
    const layers = policyPaths(root, env);
    const folders = moduleFolders(root, strutDir(env));
    watch([...layers.flat(), ...folders]);
    return readLayers(
      layers.map((paths) => paths.filter((path) => statOf(path))),
      folders.flatMap(moduleNamesIn),
      strutDir(env),
    );
  });

async function readLayers(layers: string[][], modules: string[], dir: string): Promise<LoadedPolicy> {
  const loaded: LoadedPolicy = { policy: DEFAULT_POLICY, global: DEFAULT_POLICY, modulesHome: modules[0] && dir };
  for (const paths of layers) {
    const [path, rival] = paths;
    loaded.global = loaded.policy;
    try {
      if (rival) throw new BadInput(`Both ${path} and ${rival} exist, and strut will not guess which one counts.`);
      const ownIds = { rules: loaded.policy.rules.map(({ id }) => id), modules };
      if (!path) continue;
      const file = await readPolicyFile(path, dir, ownIds);
      if (paths !== layers[0] && Object.keys(file.retention ?? {}).length) {
        throw new BadInput(`${path}: \`retention\` is for the whole machine. Move it to ${join(dir, 'policy.yml')}.`);
      }
      loaded.policy = mergePolicy(loaded.policy, file);
      loaded.digest = shortHash(JSON.stringify([loaded.digest, paths === layers[0], file]));
    } catch (error) {
      loaded.broken ??= { cause: errorMessage(error), paths: paths.map((it) => resolveRealPath(it)) };
    }
  }
  return loaded;
}
