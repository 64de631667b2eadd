import validate from '#validators/policy';
import schema from '../../../schemas/policy.schema.json';
import { didYouMean } from '../../shared/did-you-mean.ts';
import type { ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import { InvalidFile, parseYamlBytes, readYamlFile } from '../../shared/parsing/yaml-file.ts';
import { RESERVED_IDS, validateCustomRules } from './custom-rules.ts';
import type { PolicyFile } from './policy.ts';

/** The rules and modules defined outside a policy file, which its `gates` may name. */
export interface CustomGateIds {
  rules: string[];
  modules: string[];
}

const BUILT_IN = Object.keys(schema.properties.gates.properties);

/** Reports unknown gate ids, and options given to a rule. A module's options are checked later, when it loads. */
function validateGateKeys({ gates, rules }: PolicyFile, customIds: CustomGateIds): ValidationIssue[] {
  const ruleIds = [...customIds.rules, ...(rules ?? []).map(({ id }) => id)];
  const known = [...BUILT_IN, ...ruleIds, ...customIds.modules];
  return Object.entries(gates ?? {}).flatMap(([id, settings]) => {
    const { mode: _, optional, ...options } = (typeof settings === 'object' && settings) || {};
    if (ruleIds.includes(id) && !customIds.modules.includes(id)) {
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

const validateRules = ({ rules }: PolicyFile) => validateCustomRules(rules ?? [], [...BUILT_IN, ...RESERVED_IDS]);

/** Throws `InvalidFile`. */
export const parsePolicyFile = (path: string, customIds: CustomGateIds): PolicyFile =>
  readYamlFile<PolicyFile>(path, validate, (file) => [...validateRules(file), ...validateGateKeys(file, customIds)]);

/** Undefined for an invalid policy. Its `gates` may name anything. */
export function parsePolicyText(text: string): PolicyFile | undefined {
  try {
    return parseYamlBytes(Buffer.from(text), 'policy.yml', validate, validateRules);
  } catch (error) {
    if (error instanceof InvalidFile) return undefined;
    throw error;
  }
}
