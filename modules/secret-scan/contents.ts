import { type ChangeSet, type FileChange, isMeantForSecrets, plural, refuse, sample } from 'strut/module';
import { IF_NO_SECRET, newSecrets, placeOf, type Scan, USE_A_REFERENCE } from './shared.ts';

const WORDING = {
  edit: { verb: 'write', where: 'to', next: USE_A_REFERENCE },
  commit: {
    verb: 'commit',
    where: 'in',
    next: `take it out of the file and \`git add\` the file again; ${USE_A_REFERENCE}`,
  },
};

const isExcepted = ({ via, checkout }: ChangeSet, file: FileChange) =>
  via === 'edit' && (checkout ? file.class === undefined : isMeantForSecrets(file.path));

/** A commit does not add what a renamed file held, nor what the branch being merged has committed. */
async function earlierTexts({ via, checkout, files }: ChangeSet, file: FileChange): Promise<string[]> {
  if (via === 'edit') return [await file.before()];
  const sources = [file, ...files.filter(({ action }) => action === 'move-out' || action === 'delete')];
  const merged = checkout?.worktree.isMidOperation() ? await checkout.worktree.textAt('MERGE_HEAD', file.path) : '';
  return [merged ?? '', ...(await Promise.all(sources.map((source) => source.before())))];
}

/** Secrets that the call would write to a file, or commit. */
export async function inChanges(scan: Scan) {
  const added = { edit: new Set<string>(), commit: new Set<string>() };
  for (const set of await scan.changes()) {
    const files = set.files.filter((file) => !isExcepted(set, file));
    const found = files.map(async (file) => {
      const secrets = await newSecrets(scan, (await file.after()) ?? '', file.path, () => earlierTexts(set, file));
      return secrets.map((secret) => placeOf(`${file.path}:${secret.line}`, secret));
    });
    for (const place of (await Promise.all(found)).flat()) if (!added.edit.has(place)) added[set.via].add(place);
  }
  return (['edit', 'commit'] as const).flatMap((via) => {
    const [places, { verb, where, next }] = [[...added[via]], WORDING[via]];
    const problem = `This would ${verb} ${plural(places.length, 'secret')} ${where} ${sample(places, 5)}.`;
    return places.length ? [refuse(problem, `${next} ${IF_NO_SECRET}`)] : [];
  });
}
