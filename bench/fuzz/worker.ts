// Runs seed after seed, and says which before each, so that the parent knows what killed it.
import { writeSync } from 'node:fs';
import { errorMessage } from '../../src/shared/errors.ts';
import { Dice } from './dice.ts';
import { type TargetName, targets } from './targets.ts';

/** Inputs are at most a few hundred kilobytes. This is processor time, which a busy machine does not stretch. */
const SLOW_MS = 4000;

const [name, scratch = '', first, deadline] = process.argv.slice(2);
const target = targets[name as TargetName](scratch);
const tell = (news: object) => writeSync(1, `${JSON.stringify(news)}\n`);
const brief = (text: string) =>
  JSON.stringify(text.length > 900 ? `${text.slice(0, 600)} … ${text.slice(-300)}` : text);

let seed = Number(first);
do {
  tell({ seed });
  const dice = new Dice(seed++);
  const input = target.make(dice);
  const before = process.cpuUsage();
  try {
    if (await target.check(input, dice)) tell({ accepted: 1 });
  } catch (error) {
    const [kind = '', ...more] = errorMessage(error).split('\n');
    const place = /\/(?:src|modules)\/[^)\n]*/.exec((error as Error).stack ?? '')?.[0] ?? '';
    tell({ kind: `${kind.slice(0, 60)} ${place}`, detail: `${brief(input)}\n  ${brief(more.join('\n'))}` });
  }
  const ms = process.cpuUsage(before).user / 1000;
  if (ms > SLOW_MS) tell({ kind: 'slow', detail: `${ms} ms for ${input.length} characters: ${brief(input)}` });
} while (Date.now() < Number(deadline));
process.disconnect();
