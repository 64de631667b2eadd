import validate from '#validators/policy';
import schema from '../../schemas/policy.schema.json';
import { didYouMean } from '../config/nearest.ts';
import type { Mistake } from '../config/schema-errors.ts';
import { readYamlFile } from '../config/yaml-file.ts';
import type { PolicyFile } from './policy.ts';
import { ruleMistakes } from './rules.ts';

const BUILT_IN = Object.keys(schema.properties.gates.properties);
/** Refusals use the first two, and the rest are on every object. */
const RESERVED = ['policy', 'strut', ...Object.getOwnPropertyNames(Object.prototype)];

function unknownGates({ gates, rules }: PolicyFile, ownIds: readonly string[]): Mistake[] {
  const known = [...BUILT_IN, ...ownIds, ...(rules ?? []).map(({ id }) => id)];
  return Object.entries(gates ?? {}).flatMap(([id, settings]) => {
    if (known.includes(id) || (typeof settings === 'object' && settings?.optional)) return [];
    const help =
      didYouMean(id, known) ||
      ` The keys here are ${known.join(', ')}. For a module or rule that only some machines have, add \`optional: true\` under it.`;
    return { at: ['gates', id], inKey: true, message: `Unknown key \`${id}\`.${help}` };
  });
}

/** `ownIds` are the rules and modules from elsewhere that `gates` may name. */
export const parsePolicyFile = (path: string, ownIds: readonly string[]): PolicyFile =>
  readYamlFile<PolicyFile>(path, validate, (file) => [
    ...ruleMistakes(file.rules ?? [], [...BUILT_IN, ...RESERVED]),
    ...unknownGates(file, ownIds),
  ]);
