import { type Session, USUAL_CALLS } from './calls.ts';
import type { Case } from './measure.ts';

export interface Scale {
  label: string;
  session: Session;
  maxRatio?: number;
}

/** Each usual call at each scale, against the same call at the first. */
export const atScales = (scales: Scale[]): Case[] =>
  Object.entries(USUAL_CALLS).flatMap(([call, fire]) => {
    const cases: Case[] = [];
    for (const { label, session, maxRatio } of scales) {
      cases.push({ name: `${call}, ${label}`, reference: cases[0], maxRatio, run: (round) => fire(session, round) });
    }
    return cases;
  });
