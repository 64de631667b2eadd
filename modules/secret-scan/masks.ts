// The agent sees a mask where a file has a secret, so what it writes back would destroy the value.
import { type Finding, refuse } from '../../src/engine/gate.ts';
import { readText, relativePosixPath } from '../../src/shared/files.ts';
import { MASK } from '../../src/shared/secrets/mask.ts';
import type { SecretScanContext } from './shared.ts';

const countMasks = (text: string) => text.split(MASK).length;

export async function checkWrittenMasks({ event, effects, project }: SecretScanContext): Promise<Finding | undefined> {
  const replacements =
    event.tool?.actions.flatMap((action) => (action.type === 'edit' ? action.replacements : [])) ?? [];
  const looksForMask = replacements.some(({ old }) => old.includes(MASK));
  for (const effect of effects) {
    if (effect.kind !== 'write' || !(looksForMask || effect.content?.includes(MASK))) continue;
    const { content = '' } = effect;
    const before = readText(effect.path) ?? '';
    const isUnmatched = replacements.some(({ old }) => old.includes(MASK) && !before.includes(old));
    if (!isUnmatched && countMasks(content) <= countMasks(before)) continue;
    const { findOutputSecrets, valuesKnownIn } = await import('../secret-mask/output-secrets.ts');
    const secrets = await findOutputSecrets(before, await valuesKnownIn(project.workspace));
    if (!secrets.some(({ start, end }) => isUnmatched || !content.includes(before.slice(start, end)))) continue;
    return refuse(
      `${relativePosixPath(project.root, effect.path)} holds a real value where you were shown \`${MASK}\`.`,
      'edit only the text around it. To take the value out, use `sed -i` with a pattern for its line',
    );
  }
  return undefined;
}
