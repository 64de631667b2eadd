// The lines that strut puts in a git hook. They hold no path of this machine, so a team may commit them.

export const GIT_HOOKS = ['pre-commit', 'pre-push'] as const;
export type GitHook = (typeof GIT_HOOKS)[number];

/** The clone's own setting that names strut. Without it, or once that program is gone, the lines do nothing. */
export const PROGRAM_CONFIG_KEY = 'strut.program';

const CALLS: Record<GitHook, string> = {
  'pre-commit': '  "$strut_program" git-hook pre-commit </dev/null || exit',
  // The rest of the hook gets the same input again.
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

/** A script that starts in the shell only to run itself in another language cannot take them. */
export const isShellScript = (text: string): boolean =>
  /^#!\s*\S*\/(env\s+(-S\s+)?)?(ba|da|k|z)?sh\b.*\r?\n/.test(text) &&
  !/\bexec\b.*[\s"]\$0"?(\s|$)/m.test(text.replace(/\$\(.*?\)/g, ''));

/** Beside the hooks' folder, so that a hook moved there keeps its name, and its relative paths their meaning. */
export const BACKUP_DIR_SUFFIX = '.before-strut';

/** A whole file of strut's, less its lines. It ends by running the hook that it took the place of, if any. */
export const wrapperScript = (name: string): string => `#!/bin/sh
strut_kept="$(CDPATH= cd -- "$(dirname -- "$0")" && pwd -P)${BACKUP_DIR_SUFFIX}/${name}"
[ ! -x "$strut_kept" ] || exec "$strut_kept" "$@"
`;

/** The name of the hook that this file of strut's would run. Undefined for any other file. */
export function wrappedHookName(text: string): string | undefined {
  const name = /^strut_kept=.*\/([\w.-]+)"\r?$/m.exec(text)?.[1];
  return name && removeStrutBlock(text).replaceAll('\r', '') === wrapperScript(name) ? name : undefined;
}
