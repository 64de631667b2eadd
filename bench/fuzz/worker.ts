// Runs one seed after another. It reports each seed first, so that the parent knows which one hung or crashed it.
import { writeSync } from 'node:fs';
import { errorMessage } from '../../src/shared/errors.ts';
import { Random } from './random.ts';
import { type TargetName, targets } from './targets.ts';

/** Inputs are at most a few hundred kilobytes. This is processor time, so a busy machine does not affect it. */
const SLOW_MS = 4000;

const [name, scratch = '', first, deadline] = process.argv.slice(2);
const target = targets[name as TargetName](scratch);
const send = (message: object) => writeSync(1, `${JSON.stringify(message)}\n`);
const abbreviate = (text: string) =>
  JSON.stringify(text.length > 900 ? `${text.slice(0, 600)} … ${text.slice(-300)}` : text);

let seed = Number(first);
do {
  send({ seed });
  const random = new Random(seed++);
  const input = target.make(random);
  const before = process.cpuUsage();
  try {
    if (await target.check(input, random)) send({ accepted: 1 });
  } catch (error) {
    const [kind = '', ...more] = errorMessage(error).split('\n');
    const place = /\/(?:src|modules)\/[^)\n]*/.exec((error as Error).stack ?? '')?.[0] ?? '';
    send({ kind: `${kind.slice(0, 60)} ${place}`, detail: `${abbreviate(input)}\n  ${abbreviate(more.join('\n'))}` });
  }
  const ms = process.cpuUsage(before).user / 1000;
  if (ms > SLOW_MS) send({ kind: 'slow', detail: `${ms} ms for ${input.length} characters: ${abbreviate(input)}` });
} while (Date.now() < Number(deadline));
process.disconnect();
