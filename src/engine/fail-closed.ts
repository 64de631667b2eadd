// When strut itself is broken it refuses changes and says why, but leaves open the ways to look and to repair.

import { isReadOnlyProgram } from '../../modules/self-protect/read-only-programs.ts';
import { type Effect, isFileEffect, type RunEffect } from '../effects/effect.ts';
import { parseProgramArgs } from '../effects/parse-args.ts';
import { asksForHelp, strutArguments } from '../effects/strut-commands.ts';
import { policyPaths } from '../project/policy/load.ts';
import { moduleFolders, moduleRealPaths } from '../project/policy/module-folder.ts';
import { isWithin, resolveRealPath } from '../shared/files.ts';
import { run, write } from '../shared/problem.ts';
import type { GateContext } from './context.ts';
import type { Finding } from './gate.ts';

const STRUT_LOOKS =
  /^(?:status|doctor|log|stats|report|replay|explain|ci|help|restore|module list|workflow (?:status|list|validate))(?: |$)/;
const GIT_LOOKS = 'blame cat-file checkout describe diff grep log ls-files restore rev-parse show status'.split(' ');
/** These are judged by the files that they change. */
const REPAIR_TOOLS = ['mv', 'rm', 'tee'];

function onlyLooks(run: RunEffect): boolean {
  const strut = strutArguments(run.argv);
  if (strut) return asksForHelp(strut) || STRUT_LOOKS.test(strut.join(' '));
  if (run.name !== 'git')
    return isReadOnlyProgram(run) || (!run.opaque && (run.wraps || REPAIR_TOOLS.includes(run.name)));
  const [verb = '', ...args] = parseProgramArgs(run.argv.slice(1), { valued: '-C -c', stopAtOperand: true }).operands;
  const lists =
    ['branch', 'remote'].includes(verb) && args.every((arg) => /^(?:-[arv]+|--show-current|--list)$/.test(arg));
  return lists || (GIT_LOOKS.includes(verb) && (!run.opaque || !['checkout', 'restore'].includes(verb)));
}

/** `broken` are the files and folders that a repair may change. */
function mustWait(
  { event, effects, project }: GateContext,
  broken = project.loadedPolicy.broken?.paths ?? [],
): boolean {
  const isBroken = (path: string) => broken.some((place) => isWithin(place, path));
  const isRepair = (effect: Effect) =>
    isFileEffect(effect) && isBroken(effect.kind === 'move' ? effect.from : effect.path);
  const mayGo = (effect: Effect) =>
    effect.kind === 'run' ? onlyLooks(effect) : effect.kind === 'read' || isRepair(effect);
  return event.name === 'PreToolUse' && !effects.every(mayGo);
}

export function brokenPolicyFindings(facts: GateContext): Finding[] {
  const { broken } = facts.project.loadedPolicy;
  if (!broken || !mustWait(facts)) return [];
  const [path = '', rival] = broken.paths;
  const next = rival ? `keep what you need in \`${path}\` and ${run('rm', rival)}` : write(path, 'that put right');
  return [{ problem: `strut cannot read its policy, so it holds every change.\n${broken.cause}\n`, next }];
}

export function brokenGateFindings(facts: GateContext, cause: string): Finding[] {
  if (!mustWait(facts)) return [];
  return [
    {
      problem: `This gate could not do its check: ${cause}`,
      next: 'mend that cause or show it to the person, then try again',
    },
  ];
}

/** The fault may lie in the module, in a file that it imports, or in the options that policy gives it. */
export function brokenModuleFindings(facts: GateContext, cause: string): Finding[] {
  const { root, caller, store } = facts.project;
  const policies = policyPaths(root, caller.env).flatMap((paths) => paths.map((path) => resolveRealPath(path)));
  if (!mustWait(facts, [...policies, ...moduleFolders(root, store.dir).flatMap(moduleRealPaths)])) return [];
  const problem = `This module is broken, so strut holds every change.\n${cause}\n`;
  return [{ problem, next: 'mend that file, which the person is asked to allow, or show this to the person' }];
}
