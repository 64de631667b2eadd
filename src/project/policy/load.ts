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
  /** Leaves out any policy file that is invalid. */
  policy: Policy;
  /** The policy without the project's own file. */
  global: Policy;
  /** strut's folder, which holds global modules and trust records. Set only if there is any module, trusted or not. */
  modulesHome?: string;
  broken?: { cause: string; paths: string[] };
  /** A hash of the policy files' settings. */
  digest?: string;
  /** Set where `policy` leaves out loosenings that no person has accepted. */
  unaccepted?: { waiting: PolicyChange[]; written: LoadedPolicy };
  /** The global policy plus the project's settings that a person accepted at a prompt. Those apply to guards without trust. */
  guardPolicy?: Policy;
  /** Stores the result of comparing the policy with its base. Only a real hook event calls it, never a dry run. */
  saveComparison?(): Promise<void>;
}

/** The possible paths of the global policy file, then those of the project's. */
export const policyPaths = (root: string, env: Env): string[][] => [
  GLOBAL_NAMES.map((name) => join(strutDir(env), name)),
  POLICY_FILE_NAMES.map((name) => join(root, name)),
];

export const readProjectPolicyText = (root: string): string | undefined =>
  POLICY_FILE_NAMES.map((name) => readText(join(root, name))).find((text) => text !== undefined);

/** The defaults, then the global policy, then the project's file as written, with any loosenings still in it. */
export const loadPolicy = (root: string, env: Env, cache: FileCache = NO_CACHE): Promise<LoadedPolicy> =>
  cache.get(`policy ${root} ${strutDir(env)}`, (watch) => {
    const layers = policyPaths(root, env);
    const folders = moduleFolders(root, strutDir(env));
    watch([...layers.flat(), ...folders]);
    const present = layers.map((paths) => paths.filter((path) => statOf(path)));
    return readLayers(present, folders.flatMap(moduleNamesIn), strutDir(env));
  });

async function readLayers(layers: string[][], modules: string[], dir: string): Promise<LoadedPolicy> {
  const loaded: LoadedPolicy = { policy: DEFAULT_POLICY, global: DEFAULT_POLICY, modulesHome: modules[0] && dir };
  for (const paths of layers) {
    const [path, duplicate] = paths;
    loaded.global = loaded.policy;
    try {
      if (duplicate)
        throw new BadInput(`Both ${path} and ${duplicate} exist, and only one may. Delete or rename the other.`);
      const customIds = { rules: loaded.policy.rules.map(({ id }) => id), modules };
      if (!path) continue;
      const file = await readPolicyFile(path, dir, customIds);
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
