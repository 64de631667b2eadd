import type { CheckContext } from '../../src/engine/gate.ts';
import type { Project } from '../../src/project/project.ts';
import { relativePosixPath } from '../../src/shared/files.ts';
import { globMatcher } from '../../src/shared/globs.ts';
import { isSecretsFileName } from '../../src/shared/secrets/key-files.ts';
import type { SecretMatch } from '../../src/shared/secrets/scan.ts';

export interface SecretScanOptions {
  allow: string[];
  allow_files: string[];
  require_ci: boolean;
}

export type SecretScanContext = CheckContext<SecretScanOptions>;

export const ALLOW_SECRET_HINT =
  'If it is no secret, ask the person to add its fingerprint to the `allow` option of `secret-scan`.';

export const ALLOW_FILE_HINT = 'If a file holds no secret, ask the person to add it to the `allow_files` option.';

export const isAllowlistedFile = ({ options }: SecretScanContext, path: string): boolean =>
  globMatcher(options.allow_files)(path);

export const USE_ENV_VAR_HINT =
  'read the value from an environment variable or a git-ignored file such as `.env`, or use a placeholder.';

export const formatSecretLocation = (where: string, { kind, fingerprint }: SecretMatch): string =>
  `${where} (${kind}, fingerprint ${fingerprint})`;

/** The scanner is slow to load, and most calls hold nothing to scan. */
export const scanText = async (text: string, path?: string) =>
  (await import('../../src/shared/secrets/scan.ts')).findSecrets(text, path);

/** The secrets in `text` that policy does not allow and that none of the `earlier` texts held. */
export async function findNewSecrets(
  scan: SecretScanContext,
  text: string,
  path?: string,
  earlier?: () => Promise<string[]>,
) {
  const found = await scanText(text, path);
  if (!found.length) return found;
  const old = await Promise.all(((await earlier?.()) ?? []).map((before) => scanText(before, path)));
  const known = new Set([...scan.options.allow, ...old.flat().map(({ fingerprint }) => fingerprint)]);
  return found.filter(({ fingerprint }) => !known.has(fingerprint));
}

/** Secrets belong in files that git ignores. A plain folder ignores nothing, so there the name decides. */
export async function mayHoldSecrets({ workspace }: Project, path: string): Promise<boolean> {
  const worktree = workspace.worktreeAt(path);
  if (!worktree || worktree.isBare()) return isSecretsFileName(path);
  return (await worktree.ignores.filterIgnored([relativePosixPath(worktree.root, path)])).size > 0;
}
