// Loads one workflow file, with the checks that a JSON Schema cannot make.
import { posix, win32 } from 'node:path';
import validate from '#validators/workflow';
import { didYouMean } from '../config/nearest.ts';
import type { KeyPath, Mistake } from '../config/schema-errors.ts';
import { readYamlFile } from '../config/yaml-file.ts';
import { isException, SPEC_FOLDER } from './patterns.ts';
import type { Step, Workflow } from './workflow.ts';

const PATH_FAULTS: Array<[test: (path: string, key: unknown) => boolean, fault: string]> = [
  [(path) => path.includes('\\'), 'has a backslash. Use / between folders.'],
  [(path) => /\p{Cc}/u.test(path), 'has a line break or a control character.'],
  [(path) => /^[“‘„]/.test(path), 'is in typographic quotes. Use plain ones.'],
  [(path) => leavesProject(path.replace(/^!/, '')), 'leaves the project. Give a path from its root.'],
  [(path) => /\{[\w-]+\}/.test(path.replaceAll(SPEC_FOLDER, '')), `has a placeholder other than ${SPEC_FOLDER}.`],
  [
    (path, key) => (key === 'require_files' || key === 'require_approval') && isException(path),
    'starts with !, which names no file.',
  ],
];

const leavesProject = (path: string): boolean =>
  win32.isAbsolute(path) || /^~(\/|$)/.test(path) || /(^|[/{,])\.\.($|[/,}])/.test(posix.normalize(path));

function pathMistakes({ gate, allow, completion }: Step): Mistake[] {
  const lists: Array<[KeyPath, string[] | undefined]> = [
    [['gate', 'require_files'], gate?.require_files],
    [['allow', 'write'], allow?.write],
    [['completion', 'require_files'], completion?.require_files],
    [['completion', 'require_changed'], completion?.require_changed],
    [['completion', 'require_approval'], completion?.require_approval],
  ];
  return lists.flatMap(([at, paths = []]) =>
    paths.flatMap((path, index) => {
      const fault = PATH_FAULTS.find(([test]) => test(path, at[1]))?.[1];
      return fault ? [{ at: [...at, index], message: `The path \`${path.trim()}\` ${fault}` }] : [];
    }),
  );
}

const commandMistakes = ({ commands = [] }: Step): Mistake[] =>
  commands.flatMap((command, index) => {
    if (command.trim() && !/[;&|<>*$`'"“”‘’]|^\s*\w+=/.test(command)) return [];
    const message = `The command \`${command.trim()}\` is not a plain prefix. Give one program and its first words, as in \`npm run deploy\`.`;
    return [{ at: ['commands', index], message }];
  });

function orderMistakes(step: Step, position: number, ids: string[]): Mistake[] {
  const mistakes: Mistake[] = [];
  if (ids.indexOf(step.id) < position) {
    mistakes.push({ at: ['id'], message: `Duplicate id: an earlier step is also called \`${step.id}\`.` });
  }
  if (step.id.startsWith('-')) mistakes.push({ at: ['id'], message: 'An id cannot start with -, like an option.' });
  for (const [index, id] of [step.gate?.require_step ?? []].flat().entries()) {
    const found = ids.indexOf(id);
    if (found >= 0 && found < position) continue;
    const fault =
      found < 0
        ? `which is no step's id.${didYouMean(id, ids.slice(0, position))}`
        : `which is ${found === position ? 'this step' : 'a later step'}. It must name an earlier one.`;
    mistakes.push({ at: ['gate', 'require_step', index], message: `\`require_step\` names \`${id}\`, ${fault}` });
  }
  return mistakes;
}

function mistakesIn({ steps }: Workflow): Mistake[] {
  const ids = steps.map(({ id }) => id);
  return steps.flatMap((step, position) =>
    [...orderMistakes(step, position, ids), ...pathMistakes(step), ...commandMistakes(step)].map(({ at, message }) => ({
      at: ['steps', position, ...at],
      message,
    })),
  );
}

export const loadWorkflow = (file: string): Workflow => readYamlFile(file, validate, mistakesIn);
