// Writes src/shared/secrets/gitleaks-formats.json from the default config of a release of gitleaks.
// Usage: npx tsx scripts/import-gitleaks.ts GITLEAKS.TOML VERSION
import { writeFileSync } from 'node:fs';
import { type PrefixRule, readPrefixRules } from './gitleaks/rules.ts';

const LEFT_OUT = [
  // Meant to be public, or only an account's name.
  /-pub(?:lic)?-|^mapbox-|^new-relic-browser-|^sumologic-access-id$/,
  // strut has its own rules for these, which pass documented samples and test keys.
  /^(?:jwt|stripe-access-token|sidekiq-sensitive-url)$/,
];

/** These prefixes are unlike any word, so the token is known without its name. */
const DISTINCTIVE = /^(?:[A-Z]{4}|dnkey-|tfp_)/;

/** Such as "GitHub token". The description has the issuer's own spelling. */
function kindOf({ id, description }: PrefixRule): string {
  if (id === 'gcp-api-key') return 'Google API key';
  const [word = ''] = id.replace(/^(new|defined)-/, '$1 ').split('-');
  const issuer = new RegExp(`\\b${[...word].join('[ .]?')}`, 'i').exec(description)?.[0] ?? word;
  return `${issuer} ${/(?:key|secret|password|webhook|cookie)$/.exec(id)?.[0] ?? 'token'}`;
}

const [config, version] = process.argv.slice(2);
if (!config || !version) throw new Error('Give the path of gitleaks.toml, and the version of gitleaks.');

const formats = readPrefixRules(config)
  .filter(({ id }) => !LEFT_OUT.some((pattern) => pattern.test(id)))
  .flatMap((rule) =>
    rule.forms.map(({ pattern, prefixes, name }) => ({
      kind: kindOf(rule),
      prefixes,
      pattern,
      entropy: rule.entropy,
      name: prefixes.every((prefix) => DISTINCTIVE.test(prefix)) ? undefined : name,
    })),
  );

const header = {
  source: `The rules of gitleaks ${version} (https://github.com/gitleaks/gitleaks)`,
  licence: 'MIT, copyright (c) 2019 Zachary Rice. See gitleaks-formats.LICENSE.',
  generator: 'scripts/import-gitleaks.ts',
};
const fields = Object.entries(header).map(([name, text]) => `  "${name}": "${text}",\n`);
const rows = formats.map((format) => `    ${JSON.stringify(format)}`);
writeFileSync(
  'src/shared/secrets/gitleaks-formats.json',
  `{\n${fields.join('')}  "formats": [\n${rows.join(',\n')}\n  ]\n}\n`,
);
