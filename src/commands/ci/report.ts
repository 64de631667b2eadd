// What `strut ci` found, with no secret in it, ready for any format.
import type { FindingLocation, GateDefinition, GateFinding } from '../../engine/gate.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { maskJson } from '../../shared/secrets/mask-json.ts';
import { findSecrets } from '../../shared/secrets/scan.ts';
import type { Proof } from '../../workflow/proof/proof.ts';
import type { CommitRange } from './range.ts';

export interface RangeFinding extends Omit<FindingLocation, 'problem'> {
  gate: string;
  level: 'error' | 'warning';
  problem: string;
  next: string;
}

export type RangeReport = Awaited<ReturnType<typeof buildRangeReport>>;

/** Replaces a hook's advice where it no longer helps, because the commits are already made and pushed. */
function nextFor(finding: GateFinding, { commit }: FindingLocation, { mergeBase, branch }: CommitRange): string {
  const { gate, next, ask } = finding;
  if (commit) {
    const rewrite = `take it out of that commit with \`git rebase -i ${mergeBase.slice(0, 12)}\`, and push with \`--force-with-lease\``;
    return `revoke it if it has been pushed, ${rewrite}. If it is no secret, add its fingerprint to \`allow\`, or the file to \`allow_files\`, under \`secret-scan\` in the base's policy.`;
  }
  if (ask) return 'have a person look at this change';
  if (gate !== 'spec-gate') return next;
  const unnamed = branch ? '' : " The branch's name is not known: give it with `--branch`.";
  return `${next}, and commit it. An existing spec counts if the branch is named after it or changes it; \`strut spec use\` holds only in its own clone.${unnamed}`;
}

/** A reviewer sees the file as the range leaves it, where a secret may have moved since the commit that added it. */
async function lineNow(view: Worktree, { path, line, fingerprint }: FindingLocation): Promise<number | undefined> {
  if (!path || !fingerprint) return line;
  const secrets = await findSecrets((await view.read(path)) ?? '', path);
  const same = secrets.filter((secret) => secret.fingerprint === fingerprint).map((secret) => secret.line);
  return same.find((at) => at === line) ?? same[0] ?? line;
}

async function placed(view: Worktree, range: CommitRange, finding: GateFinding, place: FindingLocation) {
  const { gate, mode, ask } = finding;
  return {
    gate,
    level: mode === 'block' && !ask ? 'error' : 'warning',
    ...place,
    path: place.path && (await maskSecrets(place.path)),
    line: await lineNow(view, place),
    problem: await maskSecrets(place.problem ?? finding.problem),
    next: await maskSecrets(nextFor(finding, place, range)),
  } satisfies RangeFinding;
}

type Described = Pick<GateDefinition, 'id' | 'description'>;

export async function buildRangeReport(
  view: Worktree,
  range: CommitRange,
  gates: Described[],
  found: GateFinding[],
  proof?: Proof,
) {
  const findings: RangeFinding[] = await Promise.all(
    found.flatMap((finding) => (finding.places ?? [{}]).map((place) => placed(view, range, finding, place))),
  );
  const changed = await view.status();
  const described = gates.map(async ({ id, description }) => ({ id, description: await maskSecrets(description) }));
  return {
    format: 1,
    passed: findings.every(({ level }) => level !== 'error'),
    base: range.base,
    mergeBase: range.mergeBase,
    head: range.tip,
    branch: range.branch ? await maskSecrets(range.branch) : null,
    commits: range.commits,
    /** How many differ from the merge-base. */
    files: changed.length,
    gates: await Promise.all(described),
    findings,
    proof: await maskJson(proof),
  };
}
