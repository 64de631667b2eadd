import { stringify } from 'yaml';
import type { GateDefinition } from '../../engine/gate.ts';
import { DEFAULT_SECTIONS, type Mode } from '../../project/policy/policy.ts';

/** By gate id, the modes to set in a new policy. */
export type GateModes = Record<string, Mode>;

const inlineYaml = (value: unknown) =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();

function gateLines({ id, description, mode = 'block', options = {} }: GateDefinition, chosen?: Mode): string[] {
  if (chosen) return [`  ## ${description} Its default is ${mode}.`, `  ${id}: ${chosen}`, ''];
  const settings = Object.entries<{ default: unknown; description: string }>(options).map(
    ([name, option]) => `  #   ${name}: ${inlineYaml(option.default)}  # ${option.description}`,
  );
  const entry = settings.length ? [`  # ${id}:`, `  #   mode: ${mode}`, ...settings] : [`  # ${id}: ${mode}`];
  return [`  ## ${description}`, ...entry, ''];
}

const sectionLines = ([name, keys]: [string, object]) => [
  `${name}:`,
  ...Object.entries(keys).map(([key, value]) => `  # ${key}: ${inlineYaml(value)}`),
  '',
];

/** A new `.strut.yml`. Apart from `modes`, every setting is commented out and shows its default. */
export const policyTemplate = (gates: readonly GateDefinition[], modes: GateModes): string =>
  [
    '## strut settings for this project. Each shows its default. To change one, remove its "# " and edit the value.',
    '',
    '## Each gate has a mode: block (refuse the call), warn (allow it, tell the agent and log it) or off.',
    'gates:',
    ...gates.flatMap((gate) => gateLines(gate, modes[gate.id])),
    '## Custom rules, each matching `paths` or a `command`. For a check that needs code, see `strut module new --help`.',
    '## Example: - { id: no-apply, command: terraform apply, message: CI deploys., next: open a pull request }',
    'rules:',
    '',
    '## Globs that classify files as test, spec, docs, other or source. They take precedence over the built-in ones.',
    '## Example: source: ["**/*.tf"]',
    'files:',
    '',
    ...Object.entries(DEFAULT_SECTIONS)
      .filter(([name]) => name !== 'retention')
      .flatMap(sectionLines),
  ].join('\n');
