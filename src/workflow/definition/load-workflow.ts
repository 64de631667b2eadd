// Loads one workflow file, with the checks that a JSON Schema cannot make.
import { posix, win32 } from 'node:path';
import validate from '#validators/workflow';
import { didYouMean } from '../../shared/did-you-mean.ts';
import type { KeyPath, ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import { readYamlFile } from '../../shared/parsing/yaml-file.ts';
import { isNegatedPattern, SPEC_PLACEHOLDER } from '../requirements/patterns.ts';
import { type AssembledWorkflow, assembleWorkflow, type RawWorkflow } from './assemble.ts';
import type { StepRoute, Workflow, WorkflowStep } from './workflow.ts';

/** Those inside a `for_each` count too. */
const MAX_STEPS = 1000;

const PATH_FAULTS: Array<[test: (path: string, key: unknown) => boolean, fault: string]> = [
  [(path) => path.includes('\\'), 'has a backslash. Use / between folders.'],
  [(path) => /\p{Cc}/u.test(path), 'has a line break or a control character.'],
  [(path) => /^!+(\.\/)*$/.test(path), 'names nothing after the !.'],
  [(path) => /^[“‘„]/.test(path), 'is in typographic quotes. Use plain ones.'],
  [(path) => leavesProject(path.replace(/^!/, '')), 'leaves the project. Give a path from its root.'],
  [
    (path) => /\{[\w-]+\}/.test(path.replaceAll(SPEC_PLACEHOLDER, '')),
    `has a placeholder other than ${SPEC_PLACEHOLDER}.`,
  ],
  [
    (path, key) => (key === 'require_files' || key === 'require_approval') && isNegatedPattern(path),
    'starts with !, which names no file.',
  ],
];

const leavesProject = (path: string): boolean =>
  win32.isAbsolute(path) || /^~(\/|$)/.test(path) || /(^|[/{,])\.\.($|[/,}])/.test(posix.normalize(path));

function pathMistakes({ gate, allow, completion, inputs }: WorkflowStep): ValidationIssue[] {
  const lists: Array<[KeyPath, string[] | undefined]> = [
    [['gate', 'require_files'], gate?.require_files],
    [['inputs'], inputs],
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

const commandMistakes = ({ commands = [] }: WorkflowStep): ValidationIssue[] =>
  commands.flatMap((command, index) => {
    if (command.trim() && !/[;&|<>*$`'"“”‘’]|^\s*\w+=/.test(command)) return [];
    const message = `The command \`${command.trim()}\` is not a plain prefix. Give one program and its first words, as in \`npm run deploy\`.`;
    return [{ at: ['commands', index], message }];
  });

function orderMistakes(step: WorkflowStep, position: number, ids: string[]): ValidationIssue[] {
  const mistakes: ValidationIssue[] = [];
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

/** A route may lead only back, so no verdict can skip a step. */
function routeMistakes(
  { on_verdict = {}, on_fail, on_reject, completion, sets }: WorkflowStep,
  position: number,
  ids: string[],
): ValidationIssue[] {
  const gotoOf = (route?: StepRoute) => (route === 'halt' ? undefined : route?.goto);
  const targets: [KeyPath, string | undefined][] = [
    ...Object.entries(on_verdict).map(([verdict, route]): [KeyPath, string | undefined] => [
      ['on_verdict', verdict, 'goto'],
      gotoOf(route),
    ]),
    [['on_fail', 'goto'], gotoOf(on_fail)],
    [['on_reject'], on_reject],
  ];
  const earlier = ids.slice(0, position + 1);
  const astray = targets.flatMap(([at, id]) =>
    id === undefined || earlier.includes(id)
      ? []
      : [{ at, message: `\`${id}\` is neither this step nor an earlier one.${didYouMean(id, earlier)}` }],
  );
  const needing = Object.entries({ sets, on_verdict: Object.keys(on_verdict)[0] }).filter(
    ([, value]) => value && !completion?.require_contract,
  );
  return [
    ...astray,
    ...needing.map(([key]) => ({
      at: [key],
      message: `\`${key}\` reads a contract, so the step needs \`completion.require_contract\`.`,
    })),
  ];
}

function mistakesIn({
  workflow: { steps },
  keyPaths: origins,
  errors: mistakes,
}: AssembledWorkflow): ValidationIssue[] {
  if (mistakes.length) return mistakes;
  const ids = steps.map(({ id }) => id);
  return steps.flatMap((step, position) => {
    const origin = origins.get(step) ?? ['extends'];
    const found = [orderMistakes, routeMistakes, pathMistakes, commandMistakes].flatMap((find) =>
      find(step, position, ids),
    );
    return found.map(({ at, message }) => ({ at: [...origin, ...at], message }));
  });
}

/** `baseOf` finds the workflow that `extends` names. */
export function loadWorkflow(file: string, baseOf: (name: string) => Workflow | undefined = () => undefined): Workflow {
  let assembled: AssembledWorkflow | undefined;
  readYamlFile<RawWorkflow>(file, validate, (written) => {
    const count = written.steps.reduce((sum, { for_each }) => sum + (for_each?.steps.length ?? 1), 0);
    if (count > MAX_STEPS) return [{ at: ['steps'], message: 'The workflow passes the limit of 1,000 steps.' }];
    assembled = assembleWorkflow(written, written.extends ? baseOf(written.extends) : undefined);
    return mistakesIn(assembled);
  });
  return (assembled as AssembledWorkflow).workflow;
}
