import type { ChangeSet, FileChange } from '../../src/effects/timeline/changes.ts';
import { refuse } from '../../src/engine/gate.ts';
import { isSecretsFileName } from '../../src/shared/secrets/key-files.ts';
import { plural, sample } from '../../src/shared/text.ts';
import {
  ALLOW_SECRET_HINT,
  findNewSecrets,
  formatSecretLocation,
  type SecretScanContext,
  USE_ENV_VAR_HINT,
} from './shared.ts';

const WORDING = {
  edit: { verb: 'write', where: 'to', next: USE_ENV_VAR_HINT },
  commit: {
    verb: 'commit',
    where: 'in',
    next: `take it out of the file and \`git add\` the file again; ${USE_ENV_VAR_HINT}`,
  },
};

const isExcepted = ({ via, checkout }: ChangeSet, file: FileChange) =>
  via === 'edit' && (checkout ? file.class === undefined : isSecretsFileName(file.path));

/** A commit does not add what a renamed file held, nor what the branch being merged has committed. */
async function earlierTexts({ via, checkout, files }: ChangeSet, file: FileChange): Promise<string[]> {
  if (via === 'edit') return [await file.before()];
  const sources = [file, ...files.filter(({ action }) => action === 'move-out' || action === 'delete')];
  const merged = checkout?.worktree.isMidOperation() ? await checkout.worktree.textAt('MERGE_HEAD', file.path) : '';
  return [merged ?? '', ...(await Promise.all(sources.map((source) => source.before())))];
}

/** Secrets that the call would write to a file, or commit. */
export async function checkChangedFileSecrets(scan: SecretScanContext) {
  const added = { edit: new Set<string>(), commit: new Set<string>() };
  for (const set of await scan.changes()) {
    const files = set.files.filter((file) => !isExcepted(set, file));
    const found = files.map(async (file) => {
      const secrets = await findNewSecrets(scan, (await file.after()) ?? '', file.path, () => earlierTexts(set, file));
      return secrets.map((secret) => formatSecretLocation(`${file.path}:${secret.line}`, secret));
    });
    for (const place of (await Promise.all(found)).flat()) if (!added.edit.has(place)) added[set.via].add(place);
  }
  return (['edit', 'commit'] as const).flatMap((via) => {
    const [places, { verb, where, next }] = [[...added[via]], WORDING[via]];
    const problem = `This would ${verb} ${plural(places.length, 'secret')} ${where} ${sample(places, 5)}.`;
    return places.length ? [refuse(problem, `${next} ${ALLOW_SECRET_HINT}`)] : [];
  });
}
