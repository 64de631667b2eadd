import type { Finding, FindingLocation } from '../../src/engine/gate.ts';
import { refuse } from '../../src/engine/gate.ts';
import type { Checkout } from '../../src/project/repo/checkout.ts';
import {
  type CommitGraph,
  lastCommitWithout,
  MAX_OUTGOING_MIB,
  outgoingTexts,
  unpushedCommits,
} from '../../src/project/repo/outgoing-commits.ts';
import { keyFileKind } from '../../src/shared/secrets/key-files.ts';
import { sample, shellJoin } from '../../src/shared/text.ts';
import { checkCiScanPresent } from './require-ci-scan.ts';
import {
  ALLOW_FILE_HINT,
  ALLOW_SECRET_HINT,
  findNewSecrets,
  formatSecretLocation,
  isAllowlistedFile,
  type SecretScanContext,
  scanText,
} from './shared.ts';

/** The oldest leak decides how far back to reset, so listing more than this many adds nothing. */
const MAX_PLACES = 100;

interface Unread {
  path?: string;
  place: string;
}

async function leaksIn(scan: SecretScanContext, { worktree }: Checkout, history: CommitGraph) {
  const leaks: (FindingLocation & { commit: string; place: string })[] = [];
  const unread: Unread[] = [];
  for await (const { commit, path, text, before } of outgoingTexts(worktree, history)) {
    const of = `of commit ${commit.slice(0, 8)}`;
    if (text === undefined) {
      unread.push({ path, place: `${path ?? 'the message'} ${of}` });
      continue;
    }
    for (const secret of await findNewSecrets(scan, text, path, before)) {
      const { line, fingerprint } = secret;
      const place = formatSecretLocation(path ? `${path}:${line} ${of}` : `the message ${of}`, secret);
      leaks.push({ commit, path, line: path ? line : undefined, fingerprint, place });
    }
    // With a secret that can be recognised, the file has been checked by its fingerprint.
    const kind = path && (await keyFileKind(path, () => text));
    if (kind && !isAllowlistedFile(scan, path) && !(await before()).length && !(await scanText(text, path)).length) {
      leaks.push({ commit, path, place: `${path} ${of} (${kind})` });
    }
    if (leaks.length >= MAX_PLACES) break;
  }
  return { leaks, unread };
}

function unscanned(unread: Unread[]) {
  const problem = (what: string) => `Not scanned for secrets, being over ${MAX_OUTGOING_MIB} MiB: ${what}.`;
  const names = unread.map(({ place }) => place);
  const places = unread.slice(0, MAX_PLACES).map(({ path, place }) => ({ path, problem: problem(place) }));
  return refuse(problem(sample(names, 5)), 'check by other means that no secret is in there', { warn: true, places });
}

/** A soft reset keeps all the work, staged, and leaves the old commits in the reflog. */
async function rewind({ worktree }: Checkout, tip: string, base: string | undefined): Promise<string> {
  const reset = base ? ['git', 'reset', '--soft', base.slice(0, 12)] : ['git', 'update-ref', '-d', 'HEAD'];
  if ((await worktree.head()).commit === tip) return shellJoin(...reset);
  const [ref] =
    [...(await worktree.refs())].find(([name, { commit }]) => commit === tip && name.startsWith('refs/heads/')) ?? [];
  const target = ref ? [ref.slice('refs/heads/'.length)] : ['-c', `clean-${tip.slice(0, 8)}`, tip.slice(0, 12)];
  return `${shellJoin('git', 'switch', ...target)} && ${shellJoin(...reset)}`;
}

async function inHistory(scan: SecretScanContext, checkout: Checkout, tip: string, history: CommitGraph) {
  const { leaks, unread } = await leaksIn(scan, checkout, history);
  const warnings = unread.length ? [unscanned(unread)] : [];
  if (!leaks.length) return warnings;
  const [commits, places] = [leaks.map(({ commit }) => commit), leaks.map(({ place }) => place)];
  const command = await rewind(checkout, tip, lastCommitWithout(history, tip, commits));
  const refusal = refuse(
    `This would push a secret in ${sample(places, 5)}. A later commit that removes it leaves it in history.`,
    `run \`${command}\` by itself, which undoes those commits and keeps their changes staged. ` +
      `Take the secret out if it is still there, commit, and push. ${ALLOW_SECRET_HINT} ${ALLOW_FILE_HINT}`,
    { places: leaks.map(({ place, ...where }) => ({ ...where, problem: `The history holds a secret in ${place}.` })) },
  );
  return [refusal, ...warnings];
}

export async function checkPushedSecrets(scan: SecretScanContext) {
  if (!scan.effects.some(({ kind }) => kind === 'push')) return;
  const findings: Finding[] = [];
  for (const { checkout, remote, updates, remoteCommits } of await scan.pushes()) {
    for (const update of updates) {
      const { commit, addsCommit } = update;
      const history: CommitGraph = commit
        ? await unpushedCommits(checkout.worktree, commit, remote, remoteCommits)
        : new Map();
      if (!history.size && !addsCommit) continue;
      if (commit) findings.push(...(await inHistory(scan, checkout, commit, history)));
      const missingScan = await checkCiScanPresent(scan, checkout, update);
      if (missingScan) findings.push(missingScan);
      if (findings.some(({ warn }) => !warn)) return findings;
    }
  }
  return findings;
}
