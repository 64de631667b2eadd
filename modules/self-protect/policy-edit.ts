// What a call would loosen in the project's policy, as far as that can be known before it runs.
import { join } from 'node:path';
import { type Effect, isFileEffect } from '../../src/effects/effect.ts';
import { policyFromText } from '../../src/project/base-policy/committed-policy.ts';
import { previewPolicy } from '../../src/project/base-policy/compare-with-base.ts';
import { hasSettingValue, type PolicyChange } from '../../src/project/policy/compare.ts';
import { POLICY_FILE_NAMES, readProjectPolicyText } from '../../src/project/policy/load.ts';
import type { Project } from '../../src/project/project.ts';
import { readText, resolveRealPath } from '../../src/shared/files.ts';

/** The policy files that the call would leave, by path, with undefined for text that cannot be foreseen. */
function filesAfter(root: string, effects: readonly Effect[]): Map<string, string | undefined> {
  const paths = POLICY_FILE_NAMES.map((name) => resolveRealPath(join(root, name)));
  const files = new Map(paths.map((path) => [path, readText(path)] as const).filter(([, text]) => text !== undefined));
  for (const effect of effects) {
    if (!isFileEffect(effect)) continue;
    const before = files.get(effect.kind === 'move' ? effect.from : effect.path);
    if (effect.kind !== 'write') files.delete(effect.kind === 'move' ? effect.from : effect.path);
    if (!paths.includes(effect.path) || effect.kind === 'delete') continue;
    if (effect.kind === 'move') files.set(effect.path, before ?? readText(effect.from));
    else files.set(effect.path, effect.content);
  }
  return files;
}

/** Leaves out a looser setting that the file already has, because the person does not see it in the call's diff. */
export async function predictPolicyLoosening(project: Project, effects: readonly Effect[]): Promise<PolicyChange[]> {
  const { root, loadedPolicy, store } = project;
  const texts = [...filesAfter(root, effects).values()];
  if (texts.length > 1 || texts.includes(undefined) || texts[0] === readProjectPolicyText(root)) return [];
  const policy = await policyFromText(texts[0], loadedPolicy.global, store.dir);
  if (!policy) return [];
  const { waiting } = await previewPolicy(project, policy);
  const now = (loadedPolicy.unaccepted?.written ?? loadedPolicy).policy;
  return waiting.filter((change) => loadedPolicy.broken || !hasSettingValue(now, loadedPolicy.global, change));
}
