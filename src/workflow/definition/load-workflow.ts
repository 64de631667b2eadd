// Loads one workflow file, with the checks that a JSON Schema cannot make.
import { posix, win32 } from 'node:path';
import validate from '#validators/workflow';
import { didYouMean } from '../../shared/did-you-mean.ts';
import type { KeyPath, ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import { readYamlFile } from '../../shared/parsing/yaml-file.ts';
import { isNegatedPattern, SPEC_PLACEHOLDER } from '../requirements/patterns.ts';
import { type AssembledWorkflow, assembleWorkflow } from './assemble.ts';
import type { RawWorkflow, StepRoute, Workflow, WorkflowStep } from './workflow.ts';

/** Including the steps inside each `for_each`, which the schema cannot count. */
const MAX_STEPS = 1000;

/** `key` is the workflow key that lists the path. */
const PATH_CHECKS: Array<[test: (path: string, key: unknown) => boolean, reason: string]> = [
  [(path) => path.includes('\\'), 'has a backslash. Use / between folders.'],
  [(path) => /\p{Cc}/u.test(path), 'has a line break or a control character.'],
  [(path) => /^!+(\.\/)*$/.test(path), 'names nothing after the !.'],
  [(path) => /^[“‘„]/.test(path), 'is in typographic quotes. Use plain ones.'],
  [(path) => leavesProject(path.replace(/^!/, '')), 'leaves the project. Give a path from its root.'],
  [(path) => /\{[\w-]+\}/.test(path.replaceAll(SPEC_PLACEHOLDER, '')), 'has a placeholder other than {spec}.'],
  [
    (path, key) => (key === 'require_files' || key === 'require_approval') && isNegatedPattern(path),
    'starts with !, which names no file.',
  ],
];

const leavesProject = (path: string): boolean =>
  win32.isAbsolute(path) || /^~(\/|$)/.test(path) || /(^|[/{,])\.\.($|[/,}])/.test(posix.normalize(path));

function pathErrors({ gate, allow, completion, inputs }: WorkflowStep): ValidationIssue[] {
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
      const reason = PATH_CHECKS.find(([test]) => test(path, at[1]))?.[1];
      return reason ? [{ at: [...at, index], message: `The path \`${path.trim()}\` ${reason}` }] : [];
    }),
  );
}

const commandErrors = ({ commands = [] }: WorkflowStep): ValidationIssue[] =>
  commands.flatMap((command, index) => {
    if (command.trim() && !/[;&|<>*$`'"“”‘’]|^\s*\w+=/.test(command)) return [];
    const message = `The command \`${command.trim()}\` is not a plain prefix. Give one program and its first words, as in \`npm run deploy\`.`;
    return [{ at: ['commands', index], message }];
  });

function orderErrors(step: WorkflowStep, position: number, ids: string[]): ValidationIssue[] {
  const errors: ValidationIssue[] = [];
  if (ids.indexOf(step.id) < position) {
    errors.push({ at: ['id'], message: `Duplicate id: an earlier step is also called \`${step.id}\`.` });
  }
  if (step.id.startsWith('-')) errors.push({ at: ['id'], message: 'An id cannot start with -, like an option.' });
  for (const [index, id] of [step.gate?.require_step ?? []].flat().entries()) {
    const found = ids.indexOf(id);
    if (found >= 0 && found < position) continue;
    const reason =
      found < 0
        ? `which is no step's id.${didYouMean(id, ids.slice(0, position))}`
        : `which is ${found === position ? 'this step' : 'a later step'}. It must name an earlier one.`;
    errors.push({ at: ['gate', 'require_step', index], message: `\`require_step\` names \`${id}\`, ${reason}` });
  }
  return errors;
}

/** A route may lead only back, so no verdict can skip a step. */
function routeErrors(step: WorkflowStep, position: number, ids: string[]): ValidationIssue[] {
  const allowed = ids.slice(0, position + 1);
  const check = (at: KeyPath, id?: string) =>
    id === undefined || allowed.includes(id)
      ? []
      : [{ at, message: `\`${id}\` is neither this step nor an earlier one.${didYouMean(id, allowed)}` }];
  const checkRoute = (at: KeyPath, route?: StepRoute) => (route === 'halt' ? [] : check([...at, 'goto'], route?.goto));
  return [
    ...Object.entries(step.on_verdict ?? {}).flatMap(([verdict, route]) => checkRoute(['on_verdict', verdict], route)),
    ...checkRoute(['on_fail'], step.on_fail),
    ...check(['on_reject'], step.on_reject),
  ];
}

function contractErrors({ sets, on_verdict = {}, completion }: WorkflowStep): ValidationIssue[] {
  if (completion?.require_contract) return [];
  const keys = [...(sets ? ['sets'] : []), ...(Object.keys(on_verdict)[0] ? ['on_verdict'] : [])];
  const reason = 'reads a contract, so the step needs `completion.require_contract`.';
  return keys.map((key) => ({ at: [key], message: `\`${key}\` ${reason}` }));
}

const STEP_CHECKS = [orderErrors, routeErrors, contractErrors, pathErrors, commandErrors];

function errorsIn({ workflow: { steps }, keyPaths, errors }: AssembledWorkflow): ValidationIssue[] {
  if (errors.length) return errors;
  const ids = steps.map(({ id }) => id);
  return steps.flatMap((step, position) => {
    const keyPath = keyPaths.get(step) ?? ['extends'];
    const found = STEP_CHECKS.flatMap((check) => check(step, position, ids));
    return found.map(({ at, message }) => ({ at: [...keyPath, ...at], message }));
  });
}

/** Throws `InvalidFile` with every error found. `baseOf` finds the workflow that `extends` names. */
export function loadWorkflow(file: string, baseOf: (name: string) => Workflow | undefined = () => undefined): Workflow {
  let assembled: AssembledWorkflow | undefined;
  readYamlFile<RawWorkflow>(file, validate, (raw) => {
    const count = raw.steps.reduce((sum, { for_each }) => sum + (for_each?.steps.length ?? 1), 0);
    if (count > MAX_STEPS) return [{ at: ['steps'], message: 'The workflow is over the limit of 1,000 steps.' }];
    assembled = assembleWorkflow(raw, raw.extends ? baseOf(raw.extends) : undefined);
    return errorsIn(assembled);
  });
  return (assembled as AssembledWorkflow).workflow;
}
