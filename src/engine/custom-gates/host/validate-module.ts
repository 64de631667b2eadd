// Nothing checks a module's types before it runs, so what it exports and returns is checked here.
import { inspect } from 'node:util';
import { MODES } from '../../../project/policy/policy.ts';
import { didYouMean } from '../../../shared/did-you-mean.ts';
import { EVENT_NAMES } from '../../event.ts';
import type { Finding, Module } from '../api/types.ts';

const MAX_TEXT = 2000;

export const formatValueForError = (value: unknown): string =>
  `\`${inspect(value, { depth: 1, breakLength: 200 }).slice(0, 120)}\``;

const isText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';
const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const among = (choices: readonly unknown[]) => (value: unknown) => choices.includes(value);
const optional = (holds: (value: unknown) => boolean) => (value: unknown) => value === undefined || holds(value);

const isOption = ([name, schema]: [string, unknown]) =>
  !['mode', 'optional'].includes(name) && isMap(schema) && 'default' in schema;

const keysOf = (id: string): Record<keyof Module, [wanted: string, holds: (value: unknown) => boolean]> => ({
  id: [`\`${id}\`, as its file is named`, among([id])],
  description: ['text', isText],
  on: [
    `'every event' or a list of ${EVENT_NAMES.join(', ')}`,
    (on) => on === 'every event' || (Array.isArray(on) && on.length > 0 && on.every(among(EVENT_NAMES))),
  ],
  mode: [`one of ${MODES.join(', ')}`, optional(among(MODES))],
  options: [
    'a JSON Schema with a `default` for each name, other than `mode` and `optional`',
    optional((options) => isMap(options) && Object.entries(options).every(isOption)),
  ],
  check: ['a function', optional((check) => typeof check === 'function')],
  after: ['a function', optional((after) => typeof after === 'function')],
});

export function validateModuleExport(exports: unknown, id: string): Module {
  const module = isMap(exports) && exports.__esModule ? exports.default : exports;
  if (!isMap(module) || !Object.keys(module).length) {
    throw new Error('It needs `export default defineModule({ … })`. If it is no module, start its name with `_`.');
  }
  const keys = keysOf(id);
  const unknown = Object.keys(module).find((key) => !(key in keys));
  if (unknown) throw new Error(`A module has no key \`${unknown}\`.${didYouMean(unknown, Object.keys(keys))}`);
  for (const [key, [wanted, holds]] of Object.entries(keys)) {
    if (!holds(module[key]))
      throw new Error(`\`${key}\` must be ${wanted}, but is ${formatValueForError(module[key])}.`);
  }
  if (!module.check && !module.after) throw new Error('A module needs `check` or `after`.');
  return module as unknown as Module;
}

export const validateFindings = (returned: unknown): Finding[] =>
  [returned].flat().flatMap((found) => {
    if (found === undefined || found === null) return [];
    if (!isMap(found) || !isText(found.problem) || !isText(found.next)) {
      throw new Error(
        `\`check\` returned ${formatValueForError(found)}. It returns nothing to pass, or \`refuse(problem, next)\`.`,
      );
    }
    return { problem: found.problem.slice(0, MAX_TEXT), next: found.next.slice(0, MAX_TEXT), ask: found.ask === true };
  });
