// Which of strut's commands leave the sandbox, and with which arguments.
import { resolve } from 'node:path';
import { UNKNOWN } from '../../effects/program-call.ts';
import { asksForHelp } from '../../effects/strut-commands.ts';
import { isWithin, relativePosixPath, resolveRealPath } from '../../shared/files.ts';

/**
 * These need strut's folder, git's config or real process ids. Any other command stays inside. So does `explain`,
 * which shows what a `cp` would write, and so any file that it can read.
 */
const OUTSIDE =
  /^(status|log|stats|report|init|doctor|selftest|branch|spec|tasks|verify|prove|restore|accept|no-test|fleet|workflow (start|next|status|complete|graph|back|exclude|include))( |$)/;

/** Their arguments are text, however much it may look like a path. */
const TAKES_NO_PATH = /^(accept|no-test|workflow (start|back))( |$)/;

/** What the sandbox does not let a command write, although it is in the project. */
const WRITE_PROTECTED =
  /(^|\/)\.(git|claude|vscode|idea|mcp\.json|gitconfig|gitmodules|ripgreprc|bashrc|zshrc|(bash_|z)?profile)(\/|$)/i;

/** These change git's hooks or the client's settings. */
const WRITES_PROTECTED = ['--git-hooks', '--remove-git-hooks', '--fix'];

const commandOf = (args: readonly string[]): string => args.slice(0, 2).join(' ');

/** `args` are those of `strut`, with `strut-workflow` as `workflow`. */
export const needsOutside = (args: readonly string[]): boolean => OUTSIDE.test(commandOf(args)) && !asksForHelp(args);

/** It can also run inside, where it may only be wrong about which processes are alive. */
export const onlyReads = ([command = '']: readonly string[]): boolean => ['status', 'log', 'stats'].includes(command);

/** Whether the hook saw these arguments. Where it could not know some text, as in `"$(cat why)"`, any will do. */
export function matchesSeen(seen: readonly string[], args: readonly string[]): boolean {
  const joined = (words: readonly string[]) => words.join('\x1f');
  const text = joined(args);
  const [first = '', ...parts] = joined(seen).split(UNKNOWN);
  const last = parts.pop();
  if (last === undefined) return text === first && seen.length === args.length;
  let at = text.startsWith(first) ? first.length : Number.POSITIVE_INFINITY;
  for (const part of parts)
    at = text.includes(part, at) ? text.indexOf(part, at) + part.length : Number.POSITIVE_INFINITY;
  return text.endsWith(last) && at <= text.length - last.length;
}

/** Why a command may not run outside: it would reach what the sandbox keeps it from. `roots` are the project's worktrees. */
export function whyRefused(args: readonly string[], cwd: string, roots: readonly string[]): string | undefined {
  const option = args.find((arg) => WRITES_PROTECTED.includes(arg));
  if (option)
    return `\`${option}\` changes files that the sandbox protects. Next: the person runs this command in their own terminal`;
  const words = TAKES_NO_PATH.test(commandOf(args)) ? [] : args.flatMap((arg) => [arg, arg.replace(/^--[\w-]+=/, '')]);
  const isAllowedIn = (root: string, path: string) =>
    isWithin(root, path) && !(args[0] === 'restore' && WRITE_PROTECTED.test(relativePosixPath(root, path)));
  const place = ['.', ...words]
    .map((word) => resolveRealPath(resolve(cwd, word)))
    .find((path) => !roots.some((root) => isAllowedIn(root, path)));
  return place && `${place} is outside the project, or the sandbox protects it. Next: keep to the project's own files`;
}
