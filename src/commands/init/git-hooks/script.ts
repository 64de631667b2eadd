// The lines that strut puts in a git hook. They contain no local path, so a team can commit them.
// `strut doctor` compares them exactly, so a change here makes it report every existing hook as altered.

export const GIT_HOOKS = ['pre-commit', 'pre-push'] as const;
export type GitHook = (typeof GIT_HOOKS)[number];

/** The local git setting with strut's path. If it is unset, or that program is gone, the lines do nothing. */
export const PROGRAM_CONFIG_KEY = 'strut.program';

const CALLS: Record<GitHook, string> = {
  'pre-commit': '  "$strut_program" git-hook pre-commit </dev/null || exit',
  // strut consumes standard input, so the same refs are fed back in for the rest of the hook.
  'pre-push': `  strut_refs=$(cat)
  if [ -n "$strut_refs" ]; then
    printf '%s\\n' "$strut_refs" | "$strut_program" git-hook pre-push -- "$@" || exit
    exec <<STRUT_REFS
$strut_refs
STRUT_REFS
  fi`,
};

const blockOf = (hook: GitHook) => `# >>> strut: \`strut init --remove-git-hooks\` takes these lines out.
if strut_program=$(git config --local ${PROGRAM_CONFIG_KEY}) && [ -x "$strut_program" ]; then
${CALLS[hook]}
fi
# <<< strut
`;

const BLOCK = /^# >>> strut\b.*?^# <<< strut\r?\n?/ms;

export const hasStrutBlock = (text: string): boolean => BLOCK.test(text);

export const removeStrutBlock = (text: string): string => text.replace(BLOCK, '');

/** The lines go first, since a script may end in `exec` or `exit`. */
export function insertStrutBlock(text: string, hook: GitHook): string {
  if (hasStrutBlock(text)) return text.replace(BLOCK, () => blockOf(hook));
  const [shebang = ''] = /^#!.*\r?\n/.exec(text) ?? [];
  return shebang + blockOf(hook) + text.slice(shebang.length);
}

/** False also for a script that starts as shell only to `exec` itself with another interpreter. */
export const isShellScript = (text: string): boolean =>
  /^#!\s*\S*\/(env\s+(-S\s+)?)?(ba|da|k|z)?sh\b.*\r?\n/.test(text) &&
  !/\bexec\b.*[\s"]\$0"?(\s|$)/m.test(text.replace(/\$\(.*?\)/g, ''));

/** Backups go in a sibling of the hooks folder, so that a moved hook keeps its name and its relative paths still work. */
export const BACKUP_DIR_SUFFIX = '.before-strut';

/** The hook file that strut creates, before its block is inserted. It ends by running the hook that it replaced, if any. */
export const wrapperScript = (name: string): string => `#!/bin/sh
strut_kept="$(CDPATH= cd -- "$(dirname -- "$0")" && pwd -P)${BACKUP_DIR_SUFFIX}/${name}"
[ ! -x "$strut_kept" ] || exec "$strut_kept" "$@"
`;

/** If the text is a `wrapperScript`, the name of the hook that it runs. */
export function wrappedHookName(text: string): string | undefined {
  const name = /^strut_kept=.*\/([\w.-]+)"\r?$/m.exec(text)?.[1];
  return name && removeStrutBlock(text).replaceAll('\r', '') === wrapperScript(name) ? name : undefined;
}
