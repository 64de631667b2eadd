// The shell scripts that start the current runtime from paths that never change.
import { lstatSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { errorMessage } from '../../shared/errors.ts';
import { readText, resolveRealPath, statOf } from '../../shared/files.ts';
import { detectInstallSource } from '../../shared/install-source.ts';
import { shellQuote } from '../../shared/text.ts';
import { removeRecursive, writeFileAtomic } from '../../shared/write-files.ts';
import { getInstallLayout, type InstallLayout, shellPath } from './layout.ts';
import { SHELL_DIR } from './runtime.ts';

const PROGRAMS = ['strut', 'strut-workflow'];
/** The scripts that `hook` and the launchers source. They are written before those, and removed after `hook`. */
const LIBRARIES = ['find-node.sh', 'launch.sh', 'only-reads.sh'];
const HEADER = '#!/bin/sh\n# Written by `strut install`.\n';
const BASH = '#!/bin/bash -p';
const EXECUTABLE = 0o755;
const CONFIG_DIR = CLIENT_ENV.configDir;

/** A launcher's first lines, which identify the install that it belongs to. */
const launcherHead = ({ dir }: InstallLayout): string => `${HEADER}strut_home=${shellQuote(shellPath(dir))}\n`;

/** This part of the `strut` launcher uses nothing in strut's folder, because that may be what needs the repair. */
const DELEGATE_TO_NPM_PACKAGE = `# An upgrade or a repair comes from npm's package, which this file may hide on PATH.
path_left=
case $* in
  install) path_left=$PATH: ;;
  doctor* | uninstall*) [ -d "$strut_home/runtime" ] || path_left=$PATH: ;;
esac
while [ -n "$path_left" ]; do
  bin=\${path_left%%:*} path_left=\${path_left#*:}
  case $bin in /*) ;; *) continue ;; esac
  for dist in "$bin/../lib/node_modules/strut/dist" "$bin/node_modules/strut/dist"; do
    [ -d "$dist/chunks/strut" ] || continue
    [ -n "$${CONFIG_DIR}" ] || [ "$strut_home" = "$HOME/.claude/strut" ] || export ${CONFIG_DIR}="\${strut_home%/*}"
    exec "$dist/strut.js" "$@"
  done
done
`;

const launcher = (program: string, layout: InstallLayout): string =>
  `${launcherHead(layout)}${program === 'strut' ? DELEGATE_TO_NPM_PACKAGE : ''}if [ ! -r "$strut_home/launch.sh" ]; then
  echo "strut's files are gone from $strut_home. Next: run \\\`bash install.sh\\\` in a clone of strut, or \\\`npm install -g\\\` its tarball or git URL and then \\\`strut install\\\`" >&2
  exit 1
fi
. "$strut_home/launch.sh"
[ -n "$${CONFIG_DIR}" ] || use_own_folder
launch ${program} "$@"
`;

/** The path and expected text of each script in strut's folder, for the runtime at `root`. */
export function renderInstalledScripts(root: string, layout: InstallLayout): { path: string; text: string }[] {
  const sourceOf = (name: string) =>
    readFileSync(join(root, SHELL_DIR, name), 'utf8').replace(BASH, statOf('/bin/bash') ? BASH : '#!/usr/bin/env bash');
  return [
    ...LIBRARIES.map((name) => ({ path: join(layout.dir, name), text: sourceOf(name) })),
    { path: layout.hook, text: sourceOf('hook.sh') },
    ...PROGRAMS.map((program) => ({ path: join(layout.bin, program), text: launcher(program, layout) })),
  ];
}

export function writeInstalledScripts(root: string, layout: InstallLayout): void {
  for (const { path, text } of renderInstalledScripts(root, layout)) writeFileAtomic(path, text, EXECUTABLE);
}

/** Writes the launchers in `~/.local/bin`. Returns notes for the user, such as that a name was already taken. */
export function writeUserLaunchers(layout: InstallLayout, env: Env): string[] {
  const standard = getInstallLayout({ ...env, [CONFIG_DIR]: undefined });
  // The launchers of an install in ~/.claude follow the client's config variable, so they serve a second install too.
  if (standard.dir !== layout.dir && statOf(standard.current)) return [];

  const notes = PROGRAMS.flatMap((program) => {
    const path = join(layout.userBin, program);
    const instead = `Use ${shellQuote(shellPath(join(layout.bin, program)))}.`;
    try {
      // With ~/.local as its prefix, npm has put its own link here.
      if (resolveRealPath(path).endsWith(join('node_modules', 'strut', 'dist', `${program}.js`))) return [];
      const taken = lstatSync(path, { throwIfNoEntry: false }) && !readText(path)?.startsWith(HEADER);
      if (taken) return [`${path} is another program, and was left alone. ${instead}`];
      writeFileAtomic(path, launcher(program, layout), EXECUTABLE);
      return [];
    } catch (error) {
      return [`${path} could not be written (${errorMessage(error)}). ${instead}`];
    }
  });
  const onPath = env.PATH?.split(delimiter).some((dir) => resolve(dir) === resolve(layout.userBin));
  return onPath || detectInstallSource() === 'npm'
    ? notes
    : [...notes, 'To run strut yourself, add to your shell profile: export PATH="$HOME/.local/bin:$PATH"'];
}

export function removeScripts(layout: InstallLayout): void {
  for (const path of [layout.hook, ...LIBRARIES.map((name) => join(layout.dir, name))]) removeRecursive(path);
  for (const program of PROGRAMS) {
    const path = join(layout.userBin, program);
    if (readText(path)?.startsWith(launcherHead(layout))) removeRecursive(path);
  }
  removeRecursive(layout.bin);
}
