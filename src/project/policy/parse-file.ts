import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import validate from '#validators/policy';
import schema from '../../../schemas/policy.schema.json';
import { didYouMean } from '../../shared/did-you-mean.ts';
import type { ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import { InvalidFile, readYamlFile } from '../../shared/parsing/yaml-file.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { RESERVED_IDS, validateCustomRules } from './custom-rules.ts';
import type { PolicyFile } from './policy.ts';
import type { CustomGateIds } from './read-file.ts';

const BUILT_IN = Object.keys(schema.properties.gates.properties);

/** A module's options are checked as it loads. */
function gateMistakes({ gates, rules }: PolicyFile, ownIds: CustomGateIds): ValidationIssue[] {
  const ruleIds = [...ownIds.rules, ...(rules ?? []).map(({ id }) => id)];
  const known = [...BUILT_IN, ...ruleIds, ...ownIds.modules];
  return Object.entries(gates ?? {}).flatMap(([id, settings]) => {
    const { mode: _, optional, ...options } = (typeof settings === 'object' && settings) || {};
    if (ruleIds.includes(id) && !ownIds.modules.includes(id)) {
      const message = 'A rule has no options. Only `mode` can be set here.';
      return Object.keys(options).map((name) => ({ at: ['gates', id, name], inKey: true, message }));
    }
    if (known.includes(id) || optional) return [];
    const help =
      didYouMean(id, known) ||
      ` The keys here are ${known.join(', ')}. For a module or rule that only some machines have, add \`optional: true\` under it.`;
    return { at: ['gates', id], inKey: true, message: `Unknown key \`${id}\`.${help}` };
  });
}

/** Without `ownIds`, `gates` may name anything. */
export const parsePolicyFile = (path: string, ownIds?: CustomGateIds): PolicyFile =>
  readYamlFile<PolicyFile>(path, validate, (file) => [
    ...validateCustomRules(file.rules ?? [], [...BUILT_IN, ...RESERVED_IDS]),
    ...(ownIds ? gateMistakes(file, ownIds) : []),
  ]);

export const parsePolicyText = (text: string): Promise<PolicyFile | undefined> =>
  withTempFolder(async (dir) => {
    writeFileSync(join(dir, 'policy.yml'), text);
    try {
      return parsePolicyFile(join(dir, 'policy.yml'));
    } catch (error) {
      if (error instanceof InvalidFile) return undefined;
      throw error;
    }
  });
