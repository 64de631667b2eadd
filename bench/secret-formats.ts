// Makes random tokens for each rule of gitleaks that has a fixed prefix, and counts the rules whose tokens strut finds.
// Usage: npx tsx bench/secret-formats.ts GITLEAKS.TOML
import RandExp from 'randexp';
import { type PrefixRule, readPrefixRules } from '../scripts/gitleaks/rules.ts';
import { entropyOf } from '../src/shared/secrets/heuristics.ts';
import { findSecrets } from '../src/shared/secrets/scan.ts';

const SAMPLES = 100;
/** A rule counts only if this share of its tokens is found, for each of its forms. */
const MIN_FOUND = 0.95;
const GOAL = 0.9;

/** No name in the text says "secret", so only the format can give the token away. */
async function shareFound({ forms, entropy = 0 }: PrefixRule): Promise<number> {
  const shares = forms.map(async ({ pattern, name }) => {
    const random = new RandExp(pattern);
    random.max = 30;
    // gitleaks itself passes a token of low entropy.
    const tokens = Array.from({ length: SAMPLES }, () => random.gen()).filter((token) => entropyOf(token) > entropy);
    const lead = name ? `${name}_value = ` : 'connect with ';
    const found = await Promise.all(tokens.map((token) => findSecrets(`${lead}"${token}"\n`)));
    return found.filter(({ length }) => length > 0).length / tokens.length;
  });
  return Math.min(...(await Promise.all(shares)));
}

const rules = readPrefixRules(process.argv[2] ?? 'gitleaks.toml');
let known = 0;
for (const rule of rules) {
  const share = await shareFound(rule);
  if (share >= MIN_FOUND) known++;
  else console.log(`${rule.id}: ${(100 * share).toFixed(0)}% of its tokens found`);
}
console.log(`${known} of ${rules.length} rules with a fixed prefix (${((100 * known) / rules.length).toFixed(1)}%)`);
process.exitCode = known >= GOAL * rules.length ? 0 : 1;
