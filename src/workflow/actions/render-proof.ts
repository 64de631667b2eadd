import { PROOF_RUNS, type Proof, proofSections } from '../proof/proof.ts';
import { markdownBlocks, markdownList, markdownSection, markdownTable } from './markdown.ts';

const MAX_ITEM = 200;

/** A proof's table and lists as Markdown, with at most `maxItems` in each list. */
export function renderProofDetails(proof: Proof, maxItems: number): Promise<string> {
  const rows = proof.rows.map(({ run, outcome, summary }) => [PROOF_RUNS[run], outcome, summary]);
  const lists = proofSections(proof).map(({ heading, items }) => {
    const more = items.length > maxItems ? [`and ${items.length - maxItems} more, which strut prove lists`] : [];
    return markdownSection(`${heading}:`, markdownList([...items.slice(0, maxItems), ...more], MAX_ITEM));
  });
  return markdownBlocks(markdownTable([['Run', 'Result', 'Seen'], ...rows]), ...lists);
}

export const renderProof = (proof: Proof, maxItems: number): Promise<string> =>
  markdownSection('## Proof', renderProofDetails(proof, maxItems));
