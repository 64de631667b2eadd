import { resolve } from 'node:path';
import { isKnown } from '../../../src/effects/program-call.ts';
import { entryText, VirtualDisk } from '../../../src/effects/virtual-disk.ts';
import type { GateContext } from '../../../src/engine/gate.ts';
import type { Command } from './command.ts';
import { CommandPatterns, changesNothing } from './command-pattern.ts';
import { DATABASE_CLIENTS } from './databases.ts';
import { CommandFinder } from './find-commands.ts';
import { MANIFEST_CLIENTS } from './infrastructure.ts';
import type { Language, Operation } from './operation.ts';
import { worksOnScratch } from './scratch.ts';
import { statementsOf } from './statements.ts';
import { OPERATIONS } from './table.ts';

const CLIENTS = Object.entries({ ...DATABASE_CLIENTS, ...MANIFEST_CLIENTS }) as [Language, string][];
const PATTERNS = new CommandPatterns<Operation | Language>([
  ...OPERATIONS.map((operation): [string | undefined, Operation] => [operation.commands, operation]),
  ...CLIENTS.map(([language, text]): [string, Language] => [text, language]),
]);

/** The text that a file has, or that the call itself gives it. */
function fileText({ allEffects }: GateContext, { cwd }: Command, word: string): string | undefined {
  if (!cwd || !isKnown(word)) return undefined;
  const disk = new VirtualDisk();
  for (const effect of allEffects) if (effect.kind === 'write') disk.apply(effect);
  return entryText(disk.lookup(resolve(cwd, word)));
}

async function operationsOf(context: GateContext, command: Command): Promise<Operation[]> {
  const found: Operation[] = [];
  for (const match of changesNothing(command) ? [] : await PATTERNS.match(command)) {
    if (typeof match === 'string') {
      const statements = await statementsOf(command, match, (word) => fileText(context, command, word));
      found.push(...OPERATIONS.filter((row) => statements.some((text) => row.statements?.[match]?.test(text))));
    } else found.push(match);
  }
  return found;
}

/** The operations that a call would carry out in a project. */
export async function findOperations(context: GateContext): Promise<Operation[]> {
  const { event, effects, project } = context;
  const { workspace } = project;
  const environment = { ...workspace.caller, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  const finder = new CommandFinder(environment, (name) => PATTERNS.hasProgram(name));
  const start = { cwd: event.cwd, env: {}, input: async () => '' };
  const scripts = (event.tool?.actions ?? []).flatMap((action) => (action.type === 'shell' ? action.command : []));
  const found = new Set<Operation>();
  for (const commands of [finder.inEffects(effects), ...scripts.map((script) => finder.diskWrites(script, start))]) {
    for await (const command of commands) {
      for (const operation of await operationsOf(context, command))
        if (!(await worksOnScratch(workspace, scripts.join('\n'), command, operation.id))) found.add(operation);
    }
  }
  return [...found];
}
