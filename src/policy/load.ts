import { join } from 'node:path';
import { type Env, strutDir } from '../base/caller.ts';
import { BadInput, messageOf } from '../base/errors.ts';
import { type FileCache, NO_CACHE } from '../base/file-cache.ts';
import { realLocation, statOf } from '../base/files.ts';
import { DEFAULT_POLICY, overlay, type Policy } from './policy.ts';
import { readPolicyFile } from './read-file.ts';

export const POLICY_NAMES = ['.strut.yml', '.strut.yaml'];
const GLOBAL_NAMES = ['policy.yml', 'policy.yaml'];

export interface LoadedPolicy {
  /** Leaves out any file that is broken. */
  policy: Policy;
  /** What it would be without the project's own file. */
  global: Policy;
  broken?: { cause: string; paths: string[] };
}

/** The project's policy over the global one over the defaults. */
export const loadPolicy = (root: string, env: Env, cache: FileCache = NO_CACHE): Promise<LoadedPolicy> =>
  cache.get(`policy ${root} ${strutDir(env)}`, (watch) => {
    const layers = [
      GLOBAL_NAMES.map((name) => join(strutDir(env), name)),
      POLICY_NAMES.map((name) => join(root, name)),
    ];
    watch(layers.flat());
    return readLayers(
      layers.map((paths) => paths.filter((path) => statOf(path))),
      strutDir(env),
    );
  });

async function readLayers(layers: string[][], dir: string): Promise<LoadedPolicy> {
  const loaded: LoadedPolicy = { policy: DEFAULT_POLICY, global: DEFAULT_POLICY };
  for (const paths of layers) {
    const [path, rival] = paths;
    loaded.global = loaded.policy;
    try {
      if (rival) throw new BadInput(`Both ${path} and ${rival} exist, and strut will not guess which one counts.`);
      const ownIds = loaded.policy.rules.map(({ id }) => id);
      if (path) loaded.policy = overlay(loaded.policy, await readPolicyFile(path, dir, ownIds));
    } catch (error) {
      loaded.broken ??= { cause: messageOf(error), paths: paths.map((it) => realLocation(it)) };
    }
  }
  return loaded;
}
