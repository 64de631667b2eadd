// What a call would loosen in the project's policy, as far as that can be known before it runs.
import { join } from 'node:path';
import { readText, realLocation } from '../base/files.ts';
import { type Effect, isFileEffect } from '../effects/effect.ts';
import { type Change, holds } from '../policy/compare.ts';
import { POLICY_NAMES, policyTextIn } from '../policy/load.ts';
import { policyFrom } from '../project/base-policy/committed.ts';
import { ifPolicyWere } from '../project/base-policy/review.ts';
import type { Project } from '../project/project.ts';
import { sedResult } from './sed-result.ts';

/** The policy files that the call would leave, by path, with undefined for text that cannot be foreseen. */
function filesAfter(root: string, effects: readonly Effect[]): Map<string, string | undefined> {
  const paths = POLICY_NAMES.map((name) => realLocation(join(root, name)));
  const files = new Map(paths.map((path) => [path, readText(path)] as const).filter(([, text]) => text !== undefined));
  let sed: string[] | undefined;
  for (const effect of effects) {
    if (effect.kind === 'run') sed = /^g?sed$/.test(effect.name) ? effect.argv.slice(1) : undefined;
    if (!isFileEffect(effect)) continue;
    const before = files.get(effect.kind === 'move' ? effect.from : effect.path);
    if (effect.kind !== 'write') files.delete(effect.kind === 'move' ? effect.from : effect.path);
    if (!paths.includes(effect.path) || effect.kind === 'delete') continue;
    if (effect.kind === 'move') files.set(effect.path, before ?? readText(effect.from));
    else files.set(effect.path, effect.content ?? (sed && before !== undefined ? sedResult(sed, before) : undefined));
  }
  return files;
}

/** One that the file has already is left out, as the call's diff does not show it. */
export async function loosenedBy(project: Project, effects: readonly Effect[]): Promise<Change[]> {
  const { root, loaded, workspace } = project;
  const texts = [...filesAfter(root, effects).values()];
  if (texts.length > 1 || texts.includes(undefined) || texts[0] === policyTextIn(root)) return [];
  const policy = await policyFrom(texts[0], loaded.global, workspace.store.dir);
  if (!policy) return [];
  const { waiting } = await ifPolicyWere(project, policy);
  const now = (loaded.held?.written ?? loaded).policy;
  return waiting.filter((change) => loaded.broken || !holds(now, loaded.global, change));
}
