import { stringify } from 'yaml';
import type { GateDefinition } from '../../engine/gate.ts';
import { DEFAULT_SECTIONS, type Mode } from '../../project/policy/policy.ts';

/** By gate. */
export type GateModes = Record<string, Mode>;

const inline = (value: unknown) =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();

function gateLines({ id, description, mode = 'block', options = {} }: GateDefinition, chosen?: Mode): string[] {
  if (chosen) return [`  ## ${description} Its default is ${mode}.`, `  ${id}: ${chosen}`, ''];
  const settings = Object.entries<{ default: unknown; description: string }>(options).map(
    ([name, option]) => `  #   ${name}: ${inline(option.default)}  # ${option.description}`,
  );
  const entry = settings.length ? [`  # ${id}:`, `  #   mode: ${mode}`, ...settings] : [`  # ${id}: ${mode}`];
  return [`  ## ${description}`, ...entry, ''];
}

const sectionLines = ([name, keys]: [string, object]) => [
  `${name}:`,
  ...Object.entries(keys).map(([key, value]) => `  # ${key}: ${inline(value)}`),
  '',
];

/** Every setting but `modes` is at its default and commented out, so it changes nothing until someone edits it. */
export const policyTemplate = (modules: readonly GateDefinition[], modes: GateModes): string =>
  [
    '## The policy of strut for this project. Each setting shows its default: remove its "# " to change it.',
    '',
    '## A mode is block, warn (passes, tells the agent and logs) or off.',
    'gates:',
    ...modules.flatMap((module) => gateLines(module, modes[module.id])),
    '## Gates of your own, each with `paths` or a `command`. For more than that, see `strut module new --help`.',
    '## Example: - { id: no-apply, command: terraform apply, message: CI deploys., next: open a pull request }',
    'rules:',
    '',
    '## Globs for test, spec, docs, other or source, tried before the built-in ones. Example: source: ["**/*.tf"]',
    'files:',
    '',
    ...Object.entries(DEFAULT_SECTIONS)
      .filter(([name]) => name !== 'retention')
      .flatMap(sectionLines),
  ].join('\n');
