// Makes a gate of a rule, so that it is configured, waived, explained and logged like any gate.
import { join } from 'node:path';
import picomatch from 'picomatch';
import { isFileEffect } from '../../effects/effect.ts';
import type { CustomRule } from '../../project/policy/custom-rules.ts';
import { isFolder, isWithin, relativePosixPath, walkFiles } from '../../shared/files.ts';
import { globMatcher } from '../../shared/globs.ts';
import { run } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import { runsCommand } from '../../workflow/requirements/command-prefix.ts';
import type { CheckContext, Finding, GateDefinition } from '../gate.ts';

/** A folder such as node_modules is looked into only so far. */
const MAX_WALKED = 2000;
const MAX_PLACES = 100;

/** A plain name covers the folder of that name too. */
const withContents = (glob: string): string[] => (/[*/]$/.test(glob) ? [glob] : [glob, `${glob}/**`]);

/** The files in `folder` that the globs could reach, ignored ones too, which git would not list. */
function* filesIn(folder: string, root: string, globs: string[]): Generator<string> {
  const bases = globs.flatMap((glob) => (glob.startsWith('!') ? [] : join(root, picomatch.scan(glob).base)));
  const starts = bases.flatMap((base) => (isWithin(folder, base) ? base : isWithin(base, folder) ? folder : []));
  for (const start of new Set(starts.map((path) => (isFolder(path) ? path : join(path, '..'))))) {
    let walked = 0;
    for (const file of isWithin(folder, start) ? walkFiles(start) : []) {
      if (walked++ === MAX_WALKED) break;
      yield file;
    }
  }
}

async function pathsHit({ project: { root }, effects, changes }: CheckContext, globs: string[]) {
  const matches = globMatcher(globs);
  const sets = await changes();
  const filesBy = (way: string) => sets.flatMap(({ via, files }) => (via === way ? files : []));
  const conflicts = new Set(sets.flatMap(({ files }) => files.flatMap((it) => (it.resolvesConflict ? it.path : []))));
  const onDisk = effects.filter(isFileEffect).flatMap((effect) => {
    const source = effect.kind === 'move' ? effect.from : effect.path;
    if (effect.kind === 'write' || !isFolder(source)) return [source, effect.path];
    return [...filesIn(source, root, globs)];
  });
  const among = (paths: string[]) => [...new Set(paths)].filter((path) => !conflicts.has(path) && matches(path));
  return {
    edited: among([...filesBy('edit').map(({ path }) => path), ...onDisk.map((path) => relativePosixPath(root, path))]),
    committed: among(filesBy('commit').map(({ path }) => path)),
  };
}

/** Stepping into a plain folder or a submodule does not leave a project's rules behind. */
function commandHit({ project, allEffects }: CheckContext, prefixes: string[]): string | undefined {
  const isHere = (path: string) => isWithin(project.root, path) || !project.workspace.worktreeAt(path);
  const runs = allEffects.filter((effect) => effect.kind === 'run');
  return prefixes.find((prefix) => runs.some((it) => runsCommand(it, prefix) && isHere(it.path)));
}

export function createRuleGate(rule: CustomRule): GateDefinition {
  const { id, message, next, mode, generated, paths = [], command = [] } = rule;
  const globs = [paths].flat().flatMap(withContents);
  const problem = message.trim();
  const ask = mode === 'ask';
  const advice = next?.trim() ?? (ask ? 'the person allows this call, or not' : undefined);

  async function check(context: CheckContext): Promise<Finding | undefined> {
    const prefix = commandHit(context, [command].flat())?.trim();
    if (prefix) return { problem, ask, next: advice ?? `go on without \`${prefix}\`, or ask the person to run it` };
    if (!globs.length || (generated && context.event.unseen)) return undefined;
    const { edited, committed } = await pathsHit(context, globs);
    if (edited.length) {
      const files = sample(edited);
      if (advice) return { problem, ask, next: `${advice} (this call changes ${files})` };
      return { problem, ask, next: `leave ${files} alone, or ask the person` };
    }
    if (generated || !committed.length) return undefined;
    const places = committed.slice(0, MAX_PLACES).map((path) => ({ path }));
    if (ask) return { problem, ask, places, next: `${advice} (this call commits ${sample(committed)})` };
    const unstage = run('git', 'restore', '--staged', '--', ...committed.slice(0, 20));
    const leaveOut =
      context.event.sender === 'ci'
        ? 'undo this change on the branch'
        : `leave ${sample(committed)} out of the commit (if staged, ${unstage})`;
    return { problem, places, next: next ? `${leaveOut}, and ${next.trim()}` : leaveOut };
  }

  return { id, description: problem, on: ['PreToolUse'], mode: mode === 'ask' ? 'block' : mode, check };
}
