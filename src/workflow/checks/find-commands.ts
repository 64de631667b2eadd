// Turns adapters and policy into the commands that a verb stands for.
import { posix } from 'node:path';
import type { CheckKind, Stack, StackRule, StackRules } from '../../project/policy/checks-schema.ts';
import type { Policy } from '../../project/policy/policy.ts';
import { globMatcher } from '../../shared/globs.ts';
import { shellQuote } from '../../shared/text.ts';
import { type FolderIndex, selfAndParents } from './folder-index.ts';
import { STACKS } from './stacks/index.ts';

export interface CheckCommand {
  /** A line for bash. */
  command: string;
  /** From the project root, which is `.`. */
  folder: string;
  probe?: string;
  /** Why strut runs it, as `strut verify --list` shows. */
  reason: string;
  /** strut made it up from the project's files. The project names no such command itself. */
  guessed?: boolean;
}

/** A rule that holds in a folder, and what in the project it rests on. */
interface Choice {
  rule: StackRule;
  reason: string;
  /** The name of a script in package.json, and its text. */
  script?: string;
  text?: string;
  /** The arguments that a script gives the rule's program. */
  args?: string;
}

/** A manifest here belongs to a sample or to someone else's code. */
export const VENDORED_OR_SAMPLE_PATH =
  /(^|\/)(node_modules|vendor|third[-_]party|site-packages|_*fixtures?_*|testdata|examples?|samples?|templates?|\.[^/]+)(\/|$)/i;

const stacksOf = (policy: Policy): Stack[] => Object.values({ ...STACKS, ...policy.stacks });

const listOf = (rules: StackRules = []): StackRule[] => (typeof rules === 'string' ? [{ run: rules }] : rules);

async function runnerFor(folders: FolderIndex, { runners = [] }: Stack, folder: string): Promise<string> {
  for (const dir of selfAndParents(folder)) {
    for (const { run, when } of runners) {
      if (when && (await folders.findMatchingFile(dir, when)))
        return run.replace('{up}', posix.relative(`/${folder}`, `/${dir}`) || '.');
    }
  }
  return runners.find(({ when }) => !when)?.run ?? '';
}

async function commandOf(
  folders: FolderIndex,
  stack: Stack,
  folder: string,
  { rule, reason, script, args }: Choice,
  file?: string,
): Promise<CheckCommand> {
  const all: Record<string, string | undefined> = {
    script,
    args,
    file,
    runner: await runnerFor(folders, stack, folder),
  };
  const fill = (line: string) =>
    line.replace(/(?<!\$)\{(runner|script|args|file)\}/g, (whole, name) => all[name] ?? whole).trim();
  return { command: fill(rule.run), folder, reason, ...(rule.probe && { probe: fill(rule.probe) }) };
}

/** One simple command of a script. A quoted glob may hold `|`. */
const ARGUMENTS = String.raw`((?:\s+(?:"[^"]*"|'[^']*'|[^\s&;|"'])+)*)(?=\s*(?:$|[&;|]))`;

/** The first script that runs the rule's program with the arguments that it looks for. */
function chooseCall(rule: StackRule, scripts: [name: string, text: string][]): Choice | undefined {
  const { program, like = '', drop } = rule.call ?? {};
  const pattern = new RegExp(String.raw`(?:^|[&;|])\s*(?:npx |yarn |pnpm (?:exec )?)?${program}${ARGUMENTS}`, 'g');
  for (const [name, text] of scripts) {
    for (const [, args = ''] of text.matchAll(pattern)) {
      if (!new RegExp(like).test(args)) continue;
      const reason = `the "${name}" script runs ${program} so`;
      return { rule, reason, args: (drop ? args.replace(new RegExp(drop, 'g'), '') : args).trim() };
    }
  }
  return undefined;
}

function chooseScript(rule: StackRule, scripts: [name: string, text: string][]): Choice | undefined {
  for (const script of rule.scripts ?? []) {
    const [, text] = scripts.find(([name]) => name === script) ?? [];
    if (text?.trim() && new RegExp(rule.script_like ?? '').test(text))
      return { rule, script, text, reason: `the "${script}" script in package.json` };
  }
  return undefined;
}

/** The first rule that holds in a folder. */
async function choose(folders: FolderIndex, folder: string, rules: StackRule[], verb: CheckKind, manifest = '') {
  for (const rule of rules) {
    const found = rule.when ? await folders.findMatchingFile(folder, rule.when) : manifest;
    if (found === undefined) continue;
    if (!rule.scripts && !rule.call) return { rule, reason: `found ${found}` } as Choice;
    const scripts = await folders.scripts(folder);
    // A broken package.json must fail the tests, and the package manager says best what is wrong with it.
    if (!scripts && verb === 'test') return { rule, script: verb, reason: 'package.json cannot be read' } as Choice;
    const texts = Object.entries(scripts ?? {}).filter(
      (entry): entry is [string, string] => typeof entry[1] === 'string',
    );
    const choice = (rule.call ? chooseCall : chooseScript)(rule, texts);
    if (choice) return choice;
  }
  return undefined;
}

async function commandsOfStack(folders: FolderIndex, stack: Stack, verb: CheckKind): Promise<CheckCommand[]> {
  const homes = new Map(stack.manifests.toReversed().flatMap((glob) => [...folders.find(glob)]));
  const isBuiltIn = Object.values(STACKS).includes(stack);
  const outerFirst = [...homes.keys()]
    .filter((dir) => !VENDORED_OR_SAMPLE_PATH.test(dir))
    .sort((a, b) => +(b === '.') - +(a === '.') || (a < b ? -1 : 1));
  const commands: CheckCommand[] = [];
  const covering = new Set<string>();
  for (const folder of outerFirst) {
    const isWorkspace = await folders.findMatchingFile(folder, stack.workspace ?? {});
    // A nested workspace may be a member or a project of its own. To run it twice is the smaller harm.
    if (!isWorkspace && selfAndParents(folder).some((dir) => covering.has(dir))) continue;
    const chosen = await choose(folders, folder, listOf(stack.checks[verb]), verb, homes.get(folder)?.[0]);
    if (!chosen) continue;
    commands.push({ ...(await commandOf(folders, stack, folder, chosen)), guessed: isBuiltIn && !chosen.script });
    if (isWorkspace || (stack.workspace_script && chosen.text?.match(stack.workspace_script))) covering.add(folder);
  }
  return commands;
}

export async function findCheckCommands(
  folders: FolderIndex,
  policy: Policy,
  verb: CheckKind,
): Promise<CheckCommand[]> {
  const set = policy.checks[verb];
  if (set !== undefined)
    return set ? [{ command: set.trim(), folder: '.', reason: `\`checks.${verb}\` in the policy` }] : [];
  return (await Promise.all(stacksOf(policy).map((stack) => commandsOfStack(folders, stack, verb)))).flat();
}

/** The formatter of the nearest project that has one for this file. */
export async function findFormatter(
  folders: FolderIndex,
  policy: Policy,
  path: string,
): Promise<CheckCommand | undefined> {
  for (const folder of selfAndParents(posix.dirname(path))) {
    for (const stack of stacksOf(policy).reverse()) {
      const rules = (stack.format ?? []).filter(({ files = ['*'] }) => globMatcher(files)(posix.basename(path)));
      if (!rules.length || !stack.manifests.some((glob) => folders.find(glob).has(folder))) continue;
      const chosen = await choose(folders, folder, rules, 'fmt');
      const file = shellQuote(`./${posix.relative(`/${folder}`, `/${path}`)}`);
      if (chosen) return commandOf(folders, stack, folder, chosen, file);
    }
  }
  return undefined;
}
