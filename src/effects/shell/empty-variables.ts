// Finds a recursive delete that would hit another folder if a variable were empty, as `rm -rf "$OUT"/*` would.

import type { RunEffect } from '../effect.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { MARKS, mark, markedNames, type Origin, withoutMarks } from './origins.ts';
import type { Shell } from './shell.ts';

/** The shell or the login sets these. */
const ALWAYS_SET = /^(?:\W|\d+|_|HOME|USER|LOGNAME|E?UID|PPID|BASHPID|RANDOM|HOSTNAME|OSTYPE|SHELL|OLDPWD|SECONDS)$/;
const ALWAYS_PRINTS = /^(?:date|whoami|id|uname|hostname|arch|nproc|uuidgen|mktemp)$/;
const EVERYTHING_HERE = /^(?:\.\/?|(?:\.\/)?(?:\.?\*+\/?|\.[[?].*\*))$/;
/** An entry in the temp folder has a name of its own, so without `$TMPDIR` it names nothing. */
const NAMED_TEMP_ENTRY = new RegExp(`^${mark('TMPDIR')}/(?=[\\w.-]*\\w)`);

/** The template of a variable that the line has not set. */
export const environmentTemplate = (shell: Shell, name: string): string =>
  ALWAYS_SET.test(name) || shell.options.has('nounset') ? '\0' : mark(name);

/** The template of the unknown output of these programs. */
export const outputTemplate = (runs: RunEffect[]): string =>
  runs.length && runs.every(({ name }) => ALWAYS_PRINTS.test(name)) ? '\0' : mark();

/** Notes the variables that a test, or `${NAME:?}`, would find to be empty. `words` hold the test's operators. */
export function noteChecked(shell: Shell, origins: readonly Origin[], words: string[] = []): void {
  const testsFile = words.some((word) => /^-[defrswx]$/.test(word));
  for (const { template } of origins) {
    const emptied = template.replace(MARKS, '');
    // `[ -d "$X/out" ]` is a check too, unless `/out` exists.
    const isMissing = template.search(MARKS) === 0 && emptied.startsWith('/') && !shell.analysis.disk.lookup(emptied);
    if (!emptied || (testsFile && isMissing)) for (const name of markedNames(template)) shell.line.checked.add(name);
  }
}

/** The words under which a program deletes recursively. */
function deletedTrees({ name, argv: [, ...args] }: RunEffect): string[] {
  const options = parseProgramArgs(args, { long: '--recursive' });
  if (name === 'rm') return options.has('-r -R --recursive') ? options.operands : [];
  if (name === 'rimraf' || name === 'del-cli') return options.operands;
  if (name === 'rsync')
    return args.some((arg) => arg.startsWith('--del')) && !options.has('-n --dry-run') ? args.slice(-1) : [];
  if (name !== 'find' || !/ -delete\b| -exec(?:dir)? (?:\S*\/)?rm /.test(args.join(' '))) return [];
  const words = args.filter((arg) => !/^-[HLP]$/.test(arg));
  const end = words.findIndex((arg) => /^[-(!]/.test(arg));
  const isSelective = words.some(
    (arg, at) => /^-i?(?:name|path|regex)$/.test(arg) && !/^(!|-not)$/.test(words[at - 1] ?? ''),
  );
  return (end ? words.slice(0, end) : ['.']).filter((word) => !isSelective || !EVERYTHING_HERE.test(word));
}

/** The first variable that makes up a whole segment of the path, alone or before a `*`. */
function variableIn(path: string, { checked }: Shell['line']): string | undefined {
  const template = path.replace(NAMED_TEMP_ENTRY, '/').replace(MARKS, (all, name) => (checked.has(name) ? '_' : all));
  // If that is all of the word, the program is given an empty name, and deletes nothing.
  if (!template.replace(MARKS, '')) return undefined;
  return template.split('/').flatMap((part) => (/^\**$/.test(part.replace(MARKS, '')) ? markedNames(part) : []))[0];
}

/** Emits the hazard for a simple command, given the origins of its words and the index of its first effect. */
export function checkEmptyVariables(shell: Shell, origins: readonly Origin[], start: number): void {
  const folder = shell.cwd === undefined ? shell.folderTemplate : undefined;
  const marked = origins.filter(({ template }) => markedNames(template).length);
  if (!folder && !marked.length) return;
  const { analysis, line } = shell;
  for (const run of analysis.effects.slice(start).filter((effect) => effect.kind === 'run')) {
    const trees = new Set(deletedTrees(run));
    if (!trees.size) continue;
    const paths = marked.flatMap(({ template, mayVanish }) => {
      // The word may be a script, as for `sh -c`.
      const words = [template, ...template.split(/[\s;&|"']+/)].filter((word) => trees.has(withoutMarks(word)));
      // Given no folder, find searches the current one.
      return mayVanish && run.name === 'find' ? words.map((word) => `${word}/`) : words;
    });
    if (folder && [...trees].some((word) => EVERYTHING_HERE.test(word))) paths.push(`${folder}/*`);
    for (const variable of paths.map((path) => variableIn(path, line))) {
      if (!variable || line.reported.has(variable)) continue;
      line.reported.add(variable);
      analysis.emit({ kind: 'hazard', path: run.path, hazard: { name: 'empty-variable', variable } });
    }
  }
}
