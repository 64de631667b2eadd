import type { ProofView } from '../proofs.ts';
import { badge, htmlList, htmlSection, htmlTable, metaLine, type Tone } from './components.ts';
import { formatDateTime, formatElapsed, type ProjectLabeler } from './format.ts';
import { html } from './html.ts';

const TONES: Record<string, Tone> = { passed: 'good', failed: 'bad' };

const outcomeBadge = (outcome: string) => badge(TONES[outcome] ?? 'plain', outcome);

function proofCard(proof: ProofView, projectLabel: ProjectLabeler) {
  const { time, project, branch = 'No branch', codeHash, isCurrent, holds, ms, rows, lists } = proof;
  const cells = rows.map(({ name, outcome, summary }) => [name, outcomeBadge(outcome), summary]);
  const code = codeHash && html`code <code>${codeHash}</code>${isCurrent && ', as it is now'}`;
  return html`<div class="card proof"><span class="title"><h3>${branch}</h3>${outcomeBadge(holds ? 'passed' : 'failed')}</span>
    ${metaLine(formatDateTime(time), projectLabel(project), formatElapsed(ms), code)}
    ${htmlTable(`The proof of ${branch}`, ['Run', 'Result', 'Seen'], cells)}
    ${lists.map(({ heading, items, total }) => html`<h4>${heading}</h4>${htmlList('rows', items, total)}`)}</div>`;
}

export const proofsSection = (proofs: ProofView[], projectLabel: ProjectLabeler) =>
  proofs.length > 0 &&
  htmlSection(
    'proofs',
    'Proofs',
    html`The newest <code>strut prove</code> of each branch.`,
    proofs.map((proof) => proofCard(proof, projectLabel)),
  );
