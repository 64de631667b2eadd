import { join } from 'node:path';
import { type Env, strutDir } from '../base/caller.ts';
import { BadInput, messageOf } from '../base/errors.ts';
import { type FileCache, NO_CACHE } from '../base/file-cache.ts';
import { realLocation, statOf } from '../base/files.ts';
import { DEFAULT_POLICY, overlay, type Policy, type PolicyFile } from './policy.ts';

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
    return readLayers(layers.map((paths) => paths.filter((path) => statOf(path))));
  });

async function readLayers(layers: string[][]): Promise<LoadedPolicy> {
  const loaded: LoadedPolicy = { policy: DEFAULT_POLICY, global: DEFAULT_POLICY };
  for (const paths of layers) {
    loaded.global = loaded.policy;
    if (!paths.length) continue;
    try {
      loaded.policy = overlay(loaded.policy, await readPolicy(paths));
    } catch (error) {
      loaded.broken ??= { cause: messageOf(error), paths: paths.map((path) => realLocation(path)) };
    }
  }
  return loaded;
}

async function readPolicy([path = '', rival]: string[]): Promise<PolicyFile> {
  if (rival) throw new BadInput(`Both ${path} and ${rival} exist, and strut will not guess which one counts.`);
  const [{ readYamlFile }, { default: validate }] = await Promise.all([
    import('../config/yaml-file.ts'),
    import('#validators/policy'),
  ]);
  return readYamlFile<PolicyFile>(path, validate);
}
