// Turns adapters and policy into the commands that a verb stands for.
import { posix } from 'node:path';
import { globMatcher } from '../base/globs.ts';
import { shellWord } from '../base/text.ts';
import type { Rule, Rules, Stack, Verb } from '../policy/checks.ts';
import type { Policy } from '../policy/policy.ts';
import { type Folders, upFrom } from './folders.ts';
import { STACKS } from './stacks/index.ts';

export interface CheckCommand {
  /** A line for bash. */
  command: string;
  /** From the project root, which is `.`. */
  folder: string;
  probe?: string;
}

/** A manifest here belongs to a sample or to someone else's code. */
export const NOT_OURS =
  /(^|\/)(node_modules|vendor|third[-_]party|site-packages|_*fixtures?_*|testdata|examples?|samples?|templates?|\.[^/]+)(\/|$)/i;

const stacksOf = (policy: Policy): Stack[] => Object.values({ ...STACKS, ...policy.stacks });

const listOf = (rules: Rules = []): Rule[] => (typeof rules === 'string' ? [{ run: rules }] : rules);

async function runnerFor(folders: Folders, { runners = [] }: Stack, folder: string): Promise<string> {
  for (const dir of upFrom(folder)) {
    for (const { run, when } of runners) {
      if (when && (await folders.holds(dir, when)))
        return run.replace('{up}', posix.relative(`/${folder}`, `/${dir}`) || '.');
    }
  }
  return runners.find(({ when }) => !when)?.run ?? '';
}

async function commandOf(
  folders: Folders,
  stack: Stack,
  folder: string,
  rule: Rule,
  values: { script?: string; file?: string },
): Promise<CheckCommand> {
  const all: Record<string, string | undefined> = { ...values, runner: await runnerFor(folders, stack, folder) };
  const fill = (line: string) =>
    line.replace(/(?<!\$)\{(runner|script|file)\}/g, (whole, name) => all[name] ?? whole).trim();
  return { command: fill(rule.run), folder, ...(rule.probe && { probe: fill(rule.probe) }) };
}

/** The first rule that holds in a folder, with the script that it found. */
async function choose(folders: Folders, folder: string, rules: Rule[], verb: Verb) {
  for (const rule of rules) {
    if (rule.when && !(await folders.holds(folder, rule.when))) continue;
    if (!rule.scripts) return { rule };
    const scripts = await folders.scripts(folder);
    // A broken package.json must fail the tests, and the package manager says best what is wrong with it.
    if (!scripts && verb === 'test') return { rule, script: verb };
    for (const script of rule.scripts) {
      const text = scripts?.[script];
      if (typeof text === 'string' && text.trim() && new RegExp(rule.script_like ?? '').test(text))
        return { rule, script, text };
    }
  }
  return undefined;
}

async function commandsOfStack(folders: Folders, stack: Stack, verb: Verb): Promise<CheckCommand[]> {
  const homes = new Set(stack.manifests.flatMap((glob) => [...folders.find(glob).keys()]));
  const outerFirst = [...homes]
    .filter((dir) => !NOT_OURS.test(dir))
    .sort((a, b) => +(b === '.') - +(a === '.') || (a < b ? -1 : 1));
  const commands: CheckCommand[] = [];
  const covering = new Set<string>();
  for (const folder of outerFirst) {
    const isWorkspace = await folders.holds(folder, stack.workspace ?? {});
    // A nested workspace may be a member or a project of its own. To run it twice is the smaller harm.
    if (!isWorkspace && upFrom(folder).some((dir) => covering.has(dir))) continue;
    const chosen = await choose(folders, folder, listOf(stack.checks[verb]), verb);
    if (!chosen) continue;
    commands.push(await commandOf(folders, stack, folder, chosen.rule, { script: chosen.script }));
    if (isWorkspace || (stack.workspace_script && chosen.text?.match(stack.workspace_script))) covering.add(folder);
  }
  return commands;
}

export async function findCommands(folders: Folders, policy: Policy, verb: Verb): Promise<CheckCommand[]> {
  const set = policy.checks[verb];
  if (set !== undefined) return set ? [{ command: set.trim(), folder: '.' }] : [];
  return (await Promise.all(stacksOf(policy).map((stack) => commandsOfStack(folders, stack, verb)))).flat();
}

/** The formatter of the nearest project that has one for this file. */
export async function findFormatter(folders: Folders, policy: Policy, path: string): Promise<CheckCommand | undefined> {
  for (const folder of upFrom(posix.dirname(path))) {
    for (const stack of stacksOf(policy).reverse()) {
      const rules = (stack.format ?? []).filter(({ files = ['*'] }) => globMatcher(files)(posix.basename(path)));
      if (!rules.length || !stack.manifests.some((glob) => folders.find(glob).has(folder))) continue;
      const chosen = await choose(folders, folder, rules, 'fmt');
      const file = shellWord(`./${posix.relative(`/${folder}`, `/${path}`)}`);
      if (chosen) return commandOf(folders, stack, folder, chosen.rule, { file });
    }
  }
  return undefined;
}
