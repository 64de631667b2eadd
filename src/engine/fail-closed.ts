// When strut itself is broken it refuses changes and says why, but still lets the agent read and make the repair.

import { type Effect, isFileEffect, type RunEffect } from '../effects/effect.ts';
import { parseProgramArgs } from '../effects/parse-args.ts';
import { asksForHelp, strutArguments } from '../effects/strut-commands.ts';
import { policyPaths } from '../project/policy/load.ts';
import { moduleFolders, moduleRealPaths } from '../project/policy/module-folder.ts';
import { isWithin, resolveRealPath } from '../shared/files.ts';
import { run, write } from '../shared/problem.ts';
import type { Finding, GateContext } from './gate.ts';
import { isReadOnlyProgram } from './read-only-programs.ts';

const READ_ONLY_STRUT_COMMANDS =
  /^(?:status|doctor|log|stats|report|replay|explain|ci|help|restore|module list|workflow (?:status|list|validate))(?: |$)/;
const READ_ONLY_GIT_COMMANDS =
  'blame cat-file checkout describe diff grep log ls-files restore rev-parse show status'.split(' ');
/** These are checked by the files that they change. */
const REPAIR_TOOLS = ['mv', 'rm', 'tee'];

function onlyReads(run: RunEffect): boolean {
  const strut = strutArguments(run.argv);
  if (strut) return asksForHelp(strut) || READ_ONLY_STRUT_COMMANDS.test(strut.join(' '));
  if (run.name !== 'git')
    return isReadOnlyProgram(run) || (!run.opaque && (run.wraps || REPAIR_TOOLS.includes(run.name)));
  const [verb = '', ...args] = parseProgramArgs(run.argv.slice(1), {
    withValue: '-C -c',
    stopAtOperand: true,
  }).operands;
  const lists =
    ['branch', 'remote'].includes(verb) && args.every((arg) => /^(?:-[arv]+|--show-current|--list)$/.test(arg));
  return lists || (READ_ONLY_GIT_COMMANDS.includes(verb) && (!run.opaque || !['checkout', 'restore'].includes(verb)));
}

/** `broken` are the files and folders that a repair may change. */
function mustRefuse({ event, effects }: GateContext, broken: string[] = []): boolean {
  const isBroken = (path: string) => broken.some((place) => isWithin(place, path));
  const isRepair = (effect: Effect) =>
    isFileEffect(effect) && isBroken(effect.kind === 'move' ? effect.from : effect.path);
  const mayGo = (effect: Effect) =>
    effect.kind === 'run' ? onlyReads(effect) : effect.kind === 'read' || isRepair(effect);
  return event.name === 'PreToolUse' && !effects.every(mayGo);
}

export function brokenPolicyFindings(context: GateContext): Finding[] {
  const { broken } = context.project.loadedPolicy;
  if (!broken || !mustRefuse(context, broken.paths)) return [];
  const [path = '', duplicate] = broken.paths;
  const next = duplicate ? `keep what you need in \`${path}\` and ${run('rm', duplicate)}` : write(path, 'that fixed');
  return [{ problem: `strut cannot read its policy, so it refuses every change.\n${broken.cause}\n`, next }];
}

export function brokenGateFindings(context: GateContext, cause: string): Finding[] {
  if (!mustRefuse(context, context.project.loadedPolicy.broken?.paths)) return [];
  const problem = `This gate could not do its check: ${cause}`;
  return [{ problem, next: 'fix that cause or show it to the person, then try again' }];
}

/** The fault may lie in the module, in a file that it imports, or in the options that policy gives it. */
export function brokenModuleFindings(context: GateContext, cause: string): Finding[] {
  const { root, caller, store } = context.project;
  const policies = policyPaths(root, caller.env).flatMap((paths) => paths.map((path) => resolveRealPath(path)));
  if (!mustRefuse(context, [...policies, ...moduleFolders(root, store.dir).flatMap(moduleRealPaths)])) return [];
  const problem = `This module is broken, so strut refuses every change.\n${cause}\n`;
  return [{ problem, next: 'fix that file, which the person is asked to allow, or show this to the person' }];
}
