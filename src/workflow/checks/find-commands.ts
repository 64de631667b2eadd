// Works out which commands a verb such as `test` or `lint` runs, from the policy and from the rules of each stack.
import { posix } from 'node:path';
import type { CheckKind, Stack, StackRule, StackRules } from '../../project/policy/checks-schema.ts';
import type { Policy } from '../../project/policy/policy.ts';
import { globMatcher } from '../../shared/globs.ts';
import { shellQuote } from '../../shared/text.ts';
import { type FolderIndex, selfAndParents } from './folder-index.ts';
import { STACKS } from './stacks/index.ts';

export interface CheckCommand {
  /** A bash command line. */
  command: string;
  /** Where it runs, relative to the project root, which is `.`. */
  folder: string;
  /** A command that fails if the tool is not installed. It is run only after `command` has failed. */
  probe?: string;
  /** Why strut runs it, as `strut verify --list` shows. */
  reason: string;
  /** strut inferred it from the project's files. No script or policy names it. */
  guessed?: boolean;
}

/** A rule that applies in a folder, and what in the project made it apply. */
interface Choice {
  rule: StackRule;
  reason: string;
  /** The name of a script in package.json, and its text. */
  script?: string;
  text?: string;
  /** The arguments that a script gives the rule's program. */
  args?: string;
  /** The file to format. */
  file?: string;
}

/** A manifest under such a path belongs to a sample or to third-party code, which is not checked. */
export const VENDORED_OR_SAMPLE_PATH =
  /(^|\/)(node_modules|vendor|third[-_]party|site-packages|_*fixtures?_*|testdata|examples?|samples?|templates?|\.[^/]+)(\/|$)/i;

const stacksOf = (policy: Policy): Stack[] => Object.values({ ...STACKS, ...policy.stacks });

const ruleList = (rules: StackRules = []): StackRule[] => (typeof rules === 'string' ? [{ run: rules }] : rules);

async function runnerFor(folders: FolderIndex, { runners = [] }: Stack, folder: string): Promise<string> {
  for (const dir of selfAndParents(folder)) {
    for (const { run, when } of runners) {
      if (when && (await folders.findMatchingFile(dir, when)))
        return run.replace('{up}', posix.relative(`/${folder}`, `/${dir}`) || '.');
    }
  }
  return runners.find(({ when }) => !when)?.run ?? '';
}

/** Fills in the placeholders of the chosen rule. */
async function commandOf(folders: FolderIndex, stack: Stack, folder: string, choice: Choice): Promise<CheckCommand> {
  const { rule, reason, script, args, file } = choice;
  const runner = await runnerFor(folders, stack, folder);
  const values: Record<string, string | undefined> = { runner, script, args, file };
  const fill = (line: string) =>
    line.replace(/(?<!\$)\{(runner|script|args|file)\}/g, (whole, name) => values[name] ?? whole).trim();
  return { command: fill(rule.run), folder, reason, ...(rule.probe && { probe: fill(rule.probe) }) };
}

/** Matches a program's arguments in a script, up to the next `&`, `;` or `|` outside quotes. */
const ARGUMENTS = String.raw`((?:\s+(?:"[^"]*"|'[^']*'|[^\s&;|"'])+)*)(?=\s*(?:$|[&;|]))`;

/** The first script that runs the rule's program with the arguments that it looks for. */
function chooseCall(rule: StackRule, scripts: [name: string, text: string][]): Choice | undefined {
  const { program, like = '', drop } = rule.call ?? {};
  const pattern = new RegExp(String.raw`(?:^|[&;|])\s*(?:npx |yarn |pnpm (?:exec )?)?${program}${ARGUMENTS}`, 'g');
  for (const [name, text] of scripts) {
    for (const [, args = ''] of text.matchAll(pattern)) {
      if (!new RegExp(like).test(args)) continue;
      const reason = `the "${name}" script runs ${program} this way`;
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

/** The first of the rules that applies in a folder. */
async function chooseRule(folders: FolderIndex, folder: string, rules: StackRule[], verb: CheckKind, manifest = '') {
  for (const rule of rules) {
    const found = rule.when ? await folders.findMatchingFile(folder, rule.when) : manifest;
    if (found === undefined) continue;
    if (!rule.scripts && !rule.call) return { rule, reason: `found ${found}` } as Choice;
    const scripts = await folders.scripts(folder);
    // A broken package.json must fail the tests. Run the package manager anyway, as it gives the best error message.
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
  const manifestsByFolder = new Map(stack.manifests.toReversed().flatMap((glob) => [...folders.find(glob)]));
  const isBuiltIn = Object.values(STACKS).includes(stack);
  const outerFirst = [...manifestsByFolder.keys()]
    .filter((dir) => !VENDORED_OR_SAMPLE_PATH.test(dir))
    .sort((a, b) => +(b === '.') - +(a === '.') || (a < b ? -1 : 1));
  const commands: CheckCommand[] = [];
  const workspaceRoots = new Set<string>();
  for (const folder of outerFirst) {
    const isWorkspace = await folders.findMatchingFile(folder, stack.workspace ?? {});
    // Skip the members of a workspace. A nested workspace may be independent, so it runs, even if that is a repeat.
    if (!isWorkspace && selfAndParents(folder).some((dir) => workspaceRoots.has(dir))) continue;
    const manifest = manifestsByFolder.get(folder)?.[0];
    const chosen = await chooseRule(folders, folder, ruleList(stack.checks[verb]), verb, manifest);
    if (!chosen) continue;
    commands.push({ ...(await commandOf(folders, stack, folder, chosen)), guessed: isBuiltIn && !chosen.script });
    if (isWorkspace || (stack.workspace_script && chosen.text?.match(stack.workspace_script)))
      workspaceRoots.add(folder);
  }
  return commands;
}

/** The policy's command for the verb if it sets one, and otherwise those of each stack in the project. */
export async function findCheckCommands(
  folders: FolderIndex,
  policy: Policy,
  verb: CheckKind,
): Promise<CheckCommand[]> {
  const configured = policy.checks[verb];
  if (configured !== undefined)
    return configured ? [{ command: configured.trim(), folder: '.', reason: `\`checks.${verb}\` in the policy` }] : [];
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
      const chosen = await chooseRule(folders, folder, rules, 'fmt');
      const file = shellQuote(`./${posix.relative(`/${folder}`, `/${path}`)}`);
      if (chosen) return commandOf(folders, stack, folder, { ...chosen, file });
    }
  }
  return undefined;
}
