// Decides which secrets in what a tool gave are masked: all that policy does not allow.
import type { GateDefinition } from '../../src/engine/gate.ts';
import { selectedConfig } from '../../src/engine/gate-config.ts';
import { activeOverrides, waiverFor } from '../../src/project/active-overrides.ts';
import type { ProjectFinder } from '../../src/project/project.ts';
import type { FileCache } from '../../src/shared/file-cache.ts';
import { fingerprintOf } from '../../src/shared/secrets/scan.ts';
import type { SecretSpan } from '../../src/shared/secrets/span.ts';
import secretScan from '../secret-scan/index.ts';
import { findOutputSecrets, valuesKnownIn } from './output-secrets.ts';

/** The fingerprints that policy allows. Undefined if the person has switched masking off. */
async function allowedFingerprints(
  secretMask: GateDefinition,
  workspace: ProjectFinder,
): Promise<string[] | undefined> {
  const project = await workspace.currentProject();
  const [mask, scan] = [await selectedConfig(secretMask, project), await selectedConfig(secretScan, project)];
  const waivers = await Promise.all([secretMask, secretScan].map(({ id }) => waiverFor(project, id, [])));
  const isOff = !mask || waivers.some(Boolean) || activeOverrides(project).off === 'everywhere';
  return isOff ? undefined : ((scan?.options.allow ?? []) as string[]);
}

export async function secretsToMask(
  gate: GateDefinition,
  workspace: ProjectFinder,
  texts: string[],
  cache?: FileCache,
): Promise<SecretSpan[][]> {
  const known = await valuesKnownIn(workspace, cache);
  const found = await Promise.all(texts.map((text) => findOutputSecrets(text, known)));
  if (found.every((spans) => !spans.length)) return found;
  // A policy that cannot be read allows nothing.
  const allowed = await allowedFingerprints(gate, workspace).catch((): string[] => []);
  if (!allowed) return [];
  return texts.map((text, at) => {
    const isAllowed = ({ start, end }: SecretSpan) =>
      allowed.length > 0 && allowed.includes(fingerprintOf(text.slice(start, end)));
    return found[at]?.filter((span) => !isAllowed(span)) ?? [];
  });
}
