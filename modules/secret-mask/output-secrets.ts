// Finds the secrets in what a tool gave.
import type { ProjectFinder } from '../../src/project/project.ts';
import { type FileCache, NO_CACHE } from '../../src/shared/file-cache.ts';
import { resolveRealPath } from '../../src/shared/files.ts';
import { isCredentialName } from '../../src/shared/secrets/credential-names.ts';
import { isLiteralValue } from '../../src/shared/secrets/heuristics.ts';
import { findSecrets } from '../../src/shared/secrets/scan.ts';
import { matchRules, type PatternRule, type SecretSpan } from '../../src/shared/secrets/span.ts';
import { isDistinctive, type KnownValue, knownValues } from './known-values.ts';

/** A variable as `env`, `docker inspect` and `docker compose config` print it. In code, a space or a bracket would follow the name. */
const VARIABLE_RULE: PatternRule = {
  kind: 'variable',
  pattern:
    /(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|PWD|PAT|AUTH|SALT|CREDENTIALS?)"?(?:=|: +)["']?([^\s"'`()[\]{}<>,;]{8,512})(?=["']?,?\r?$)/gm,
  accept(value, { input, index, 0: whole }) {
    const name =
      /[A-Z\d_]*$/.exec(input.slice(Math.max(index - 60, 0), index))?.[0] + (/^[A-Z]+/.exec(whole)?.[0] ?? '');
    const isReference = /^[~.]{0,2}\/|^[A-Z\d_]+$|^[a-z_]\w*(\.[a-z_]\w*)+$/.test(value);
    return isCredentialName(name) && !isReference && isDistinctive(value) && isLiteralValue(value);
  },
};

function spansOf(text: string, { value, after }: KnownValue): SecretSpan[] {
  const spans: SecretSpan[] = [];
  if (after && !text.includes(after)) return spans;
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    const before =
      after && text.slice(Math.max(start - after.length - 24, 0), start).replace(/["']?\s*[=:]\s*["']?$/, '=');
    if (!after || before?.endsWith(`${after}=`)) spans.push({ kind: 'known value', start, end: start + value.length });
  }
  return spans;
}

export const findOutputSecrets = async (text: string, known: KnownValue[]): Promise<SecretSpan[]> => [
  ...(await findSecrets(text)),
  ...matchRules(text, [VARIABLE_RULE]),
  ...known.flatMap((value) => spansOf(text, value)),
];

export function valuesKnownIn(workspace: ProjectFinder, cache: FileCache = NO_CACHE): Promise<KnownValue[]> {
  const cwd = resolveRealPath(workspace.caller.cwd);
  return knownValues(workspace.caller.env, cwd, workspace.worktreeAt(cwd)?.root, cache);
}
