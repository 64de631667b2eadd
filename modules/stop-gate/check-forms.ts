// The ways in which a check's command can be typed: as it is, or as the commands of the package script that it names.

import { join, relative } from 'node:path';
import type { Project } from '../../src/project/project.ts';
import { isWithin, readText } from '../../src/shared/files.ts';
import { tryReadJson } from '../../src/shared/json.ts';
import type { CheckCommand } from '../../src/workflow/checks/find-commands.ts';
import { expandScripts } from '../../src/workflow/checks/results/expand-scripts.ts';
import { readCommandLine } from './command-line.ts';
import { plainForm, RUN_SCRIPT, toolOf } from './same-command.ts';

/** One command in its plain form. Running every one of its `parts` is as good as running it. */
export interface Step {
  /** Absolute. */
  folder: string;
  form: string;
  parts: Step[];
}

const MAX_DEPTH = 5;

function scriptSteps(folder: string, form: string, depth: number): Step[] {
  const scripts = (form.startsWith(RUN_SCRIPT) && tryReadJson(join(folder, 'package.json'))?.scripts) || {};
  const name = form.slice(RUN_SCRIPT.length);
  const bodies = [`pre${name}`, name, `post${name}`].flatMap((key) => scripts[key] ?? []);
  return scripts[name] && depth < MAX_DEPTH ? stepsOf(bodies.join(' && '), folder, depth + 1) : [];
}

/** Without `--workspace`, Cargo still takes every crate, unless the root is a crate too or names default ones. */
function cargoSteps(folder: string, form: string): Step[] {
  if (!/^cargo .*--workspace/.test(form)) return [];
  const manifest = readText(join(folder, 'Cargo.toml')) ?? '';
  const isNarrower = /^\s*\[workspace\b/m.test(manifest) && /^\s*(\[package\]|default-members)/m.test(manifest);
  return isNarrower ? [] : [{ folder, form: form.replace(' --workspace', ''), parts: [] }];
}

/** Empty for a line that is more than a chain of commands. */
export function stepsOf(line: string, start: string, depth = 0): Step[] {
  const steps: Step[] = [];
  let folder = start;
  for (const command of readCommandLine(line)) {
    const form = plainForm(command);
    if (!form || command.doubt) return [];
    if (command.words[0] === 'cd') folder = join(folder, command.words[1] ?? '');
    else steps.push({ folder, form, parts: [...scriptSteps(folder, form, depth), ...cargoSteps(folder, form)] });
  }
  return steps;
}

export const withParts = (steps: Step[]): Step[] => steps.flatMap((step) => [step, ...withParts(step.parts)]);

/** Whether a command is the step. `pytest tests` is `pytest`, if no test lies elsewhere. */
export async function isRunOf(step: Step, folder: string, form: string, { checkout, root }: Project): Promise<boolean> {
  if (folder !== step.folder) return false;
  if (form === step.form) return true;
  const [, runner, named] = /^(pytest|rspec) (\w[\w/.-]*)$/.exec(form) ?? [];
  if (runner !== step.form || !named || !checkout) return false;
  const isTest = runner === 'pytest' ? /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/ : /_spec\.rb$/;
  const tests = (await checkout.worktree.filesUnder(relative(root, folder))).filter((path) => isTest.test(path));
  return tests.length > 0 && tests.every((path) => isWithin(join(folder, named), join(root, path)));
}

/** Whether the test commands do this check's work as well, as `"test": "npm run lint && vitest"` does. */
export function isPartOfTests(check: CheckCommand, tests: CheckCommand[], root: string): boolean {
  const folder = join(root, check.folder);
  const inTests = tests.filter((test) => test.folder === check.folder).map((it) => expandScripts(it.command, [folder]));
  const forms = inTests.flatMap((text) => readCommandLine(text).map(plainForm));
  // strut only guessed the options, so any run of that tool will do.
  const isRun = ({ form, parts }: Step): boolean =>
    forms.some((it) => it === form || (check.guessed && toolOf(it) === toolOf(form))) ||
    (parts.length > 0 && parts.every(isRun));
  const steps = stepsOf(check.command, folder);
  return steps.length > 0 && steps.every(isRun);
}
