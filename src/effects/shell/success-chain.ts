// Notes which effects of a line happen only if one of strut's own commands has succeeded, as in `strut prove && …`.
import type * as Bash from 'unbash';
import type { Effect, RunEffect } from '../effect.ts';
import { strutArguments } from '../strut-commands.ts';

type Node = Bash.PipelineNode | Bash.AndOr | Bash.CompoundList;

const strutRuns = new WeakMap<Bash.Command, RunEffect>();

/** Remembers a command that is strut, alone or behind wrappers such as `timeout`. `effects` are that command's. */
export function noteStrutCommand(node: Bash.Command, effects: Effect[]): void {
  const runs = effects.filter((effect) => effect.kind === 'run');
  const run = runs.at(-1);
  if (!run || !node.name || !strutArguments(run.argv)) return;
  const args = run.argv.slice(1);
  const passesOn = ({ argv }: RunEffect) => argv.slice(-args.length).join('\n') === args.join('\n');
  if (runs.every(passesOn)) strutRuns.set(node, run);
}

/** The commands that have certainly succeeded if a node has. A pipe, `!`, `&` and `||` each hide a failure. */
function succeededWith(node: Node): Bash.Command[] {
  switch (node.type) {
    case 'Command':
      return [node];
    case 'Redirected':
      return succeededWith(node.command);
    case 'Pipeline':
      return node.commands.length > 1 || node.prefixes.some(({ type }) => type === 'Negation')
        ? []
        : node.commands.flatMap(succeededWith);
    case 'AndOr': {
      const or = node.operators.lastIndexOf('||');
      return node.commands.slice(or < 0 ? 0 : or + 2).flatMap(succeededWith);
    }
    case 'Subshell':
    case 'BraceGroup': {
      const last = node.body.commands.at(-1);
      return last && !last.background ? succeededWith(last.command) : [];
    }
    default:
      return [];
  }
}

/** Call this once the first `count` commands of a list have been simulated. `effects` are theirs. */
export function markSuccessChain(list: Bash.AndOr, count: number, effects: Effect[]): void {
  const sofar = { ...list, commands: list.commands.slice(0, count), operators: list.operators.slice(0, count - 1) };
  for (const command of succeededWith(sofar)) {
    const run = strutRuns.get(command);
    const at = run ? effects.indexOf(run) : -1;
    if (run && at >= 0) run.dependents = effects.length - 1 - at;
  }
}
