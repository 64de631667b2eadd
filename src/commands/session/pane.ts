// What the person reads before they decide.

import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { decodeUtf8 } from '../../shared/files.ts';
import { tryParseJson } from '../../shared/json.ts';
import { maskDetectedSecrets } from '../../shared/secrets/mask.ts';
import { terminalSafeLines } from '../../shared/text.ts';
import { formatReviewFinding } from '../../workflow/actions/published-text.ts';
import { renderProof } from '../../workflow/actions/render-proof.ts';
import type { ActiveRun } from '../../workflow/active-run.ts';
import { DIFF_FILE, MAX_OUTPUT_BYTES } from '../../workflow/contracts/layout.ts';
import type { ReviewOutput, TruthOutput } from '../../workflow/contracts/output-types.ts';
import { readOutputsByContract } from '../../workflow/contracts/read-outputs.ts';
import { stepOutputs } from '../../workflow/outputs.ts';
import { Proofs } from '../../workflow/proof/proofs.ts';
import type { PaneBlock } from './protocol.ts';

/** The client draws 100,000 characters at most, and would cut the buttons first. */
const MAX_CHARACTERS = 80_000;
const MAX_PROOF_ITEMS = 20;

const markdown = (...lines: string[]): PaneBlock => ({ kind: 'markdown', text: lines.join('\n') });

function proposals({ decisions, system_map, rules, dismissed_gaps = [] }: TruthOutput): PaneBlock[] {
  const section = (heading: string, items: string[]) =>
    items.length ? [markdown(`## ${heading}`, '', items.join('\n\n'))] : [];
  return [
    ...section(
      'For the decision log',
      decisions.map(({ title, decision, reason }) => `**${title}.** ${decision} Why: ${reason}`),
    ),
    ...section(
      'For the system map',
      system_map.map(
        ({ section, text, replaces }) =>
          `**Under ${section}:** ${text}${replaces ? `\n\nIn place of: ${replaces}` : ''}`,
      ),
    ),
    ...section(
      'New rules',
      rules.map(({ file, text }) => `**In ${file}:** ${text}`),
    ),
    ...section(
      'Gaps that need no rule',
      dismissed_gaps.map(({ gap, reason }) => `**${gap}:** ${reason}`),
    ),
  ];
}

/** Any JSON as a nested list, without its empty parts. */
function outline(value: unknown, indent = ''): string[] {
  return Object.entries(value ?? {}).flatMap(([key, item]) => {
    const label = Array.isArray(value) ? '' : `${key.replaceAll('_', ' ')}: `;
    if (typeof item !== 'object') return key === '$schema' ? [] : `${indent}- ${label}${item}`;
    const inner = outline(item, `${indent}  `);
    return inner.length ? [`${indent}- ${label || `${Number(key) + 1}.`}`.trimEnd(), ...inner] : [];
  });
}

function diffBlocks(patch: string): PaneBlock[] {
  return patch.split(/^(?=diff --git )/m).map((section) => {
    const hunks = section.search(/^@@ /m);
    const [header = '', ...notes] = section.slice(0, hunks < 0 ? undefined : hunks).split('\n');
    const path = / "?b\/(.*?)"?$/.exec(header)?.[1] ?? header;
    const change = notes.filter((note) => /^(rename|deleted|new|Binary)/.test(note)).join(', ');
    return hunks < 0 ? { kind: 'text', text: `${path} ${change}` } : { kind: 'diff', path, text: section.slice(hunks) };
  });
}

async function fileBlocks(project: Project, activeRun: ActiveRun, path: string): Promise<PaneBlock[]> {
  const inspector = activeRun.inspector();
  if ((inspector.stat(path)?.size ?? 0) > 8 * MAX_OUTPUT_BYTES)
    return [{ kind: 'text', text: `${path} is too large to show here.` }];
  const text = decodeUtf8(inspector.readBytes(path));
  if (path === DIFF_FILE) {
    const proof = await new Proofs(project).latest();
    // The person has read the spec already.
    const isSpec = (block: PaneBlock) => Number('path' in block && project.classOf(block.path) === 'spec');
    const diffs = diffBlocks(text).sort((a, b) => isSpec(a) - isSpec(b));
    return [...(proof ? [markdown(await renderProof(proof, MAX_PROOF_ITEMS))] : []), ...diffs];
  }
  const json = path.endsWith('.json') ? tryParseJson(text) : undefined;
  const { workflow, state } = activeRun.stored;
  const output = workflow.steps.flatMap((step) => stepOutputs(step, state)).find(({ file }) => file === path);
  if (json && output?.contract === 'truth') return proposals(json);
  const name: PaneBlock = { kind: 'text', text: `── ${path}` };
  if (json) return [name, markdown(...outline(json))];
  return [name, { kind: /\.(md|markdown)$/i.test(path) ? 'markdown' : 'text', text }];
}

/** The findings that the reviews so far let through. */
function openFindings(project: Project, { stored }: ActiveRun): PaneBlock[] {
  const findings = readOutputsByContract<ReviewOutput>(project, stored, 'review').flatMap((it) => it.findings ?? []);
  const lines = findings.map((finding) => `- ${formatReviewFinding(finding)}`);
  return lines.length ? [{ kind: 'text', text: ['Left open by the reviews:', ...lines].join('\n') }] : [];
}

/** Makes the blocks safe to draw, and says so if they are too long for the pane. */
export async function fitForPane(blocks: PaneBlock[], files: string[] = []): Promise<PaneBlock[]> {
  let room = MAX_CHARACTERS;
  const kept = blocks.filter(({ text }) => {
    room -= text.length;
    return room >= 0;
  });
  if (kept.length < blocks.length)
    kept.unshift({ kind: 'text', text: `This is only the start. Read all of it in ${files.join(', ')}.` });
  const safe = async (text: string) => terminalSafeLines(await maskDetectedSecrets(text));
  return Promise.all(
    kept.map(async (block) => ({
      ...block,
      ...('path' in block && { path: await safe(block.path) }),
      text: await safe(block.text),
    })),
  );
}

/** The files as a person reads them: a spec before its tasks, a diff after its proof, and JSON as prose. */
export async function blocksForFiles(project: Project, activeRun: ActiveRun, files: string[]): Promise<PaneBlock[]> {
  const ordered = files.toSorted(
    (a, b) => Number(posix.basename(b) === 'spec.md') - Number(posix.basename(a) === 'spec.md'),
  );
  const blocks = await Promise.all(ordered.map((path) => fileBlocks(project, activeRun, path)));
  return fitForPane([...openFindings(project, activeRun), ...blocks.flat()], files);
}
