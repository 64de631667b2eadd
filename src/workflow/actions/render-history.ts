import { plural } from '../../shared/text.ts';
import type { StepReopening } from '../machine/state.ts';
import { escapeMarkdown, formatTime, markdownQuote } from './markdown.ts';
import type { ReportSection } from './pr-body.ts';

/** `event` heads one reopening, and `noun` counts them in the title, which shows while the section is folded. */
const SOURCES: Record<StepReopening['by'], { event: string; noun: (count: number) => string }> = {
  engine: {
    event: 'A review or a check failed',
    noun: (count) => `${plural(count, 'failed review')} or ${count === 1 ? 'check' : 'checks'}`,
  },
  person: {
    event: 'A person rejected or answered',
    noun: (count) => `${plural(count, 'rejection')} or ${count === 1 ? 'answer' : 'answers'} from a person`,
  },
  agent: { event: 'An agent reported', noun: (count) => `${plural(count, 'report')} from an agent` },
};

/** Each time that the run went back or stopped, in order, with the reason as it was given. */
export async function historySection(reopenings: StepReopening[]): Promise<ReportSection> {
  const counts = Object.entries(SOURCES).flatMap(([source, { noun }]) => {
    const { length } = reopenings.filter(({ by }) => by === source);
    return length ? noun(length) : [];
  });
  const entries = reopenings.map(async ({ step, by, reason, at }) => {
    const heading = `**${SOURCES[by].event}**, ${formatTime(at)}. Step ${await escapeMarkdown(step)} was reopened.`;
    return `${heading}\n\n${await markdownQuote(reason)}`;
  });
  return { title: `History: ${counts.join(', ')}`, text: (await Promise.all(entries)).join('\n\n') };
}
