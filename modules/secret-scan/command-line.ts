import type { Effect } from '../../src/effects/effect.ts';
import { refuse } from '../../src/engine/gate.ts';
import { plural, sample } from '../../src/shared/text.ts';
import {
  ALLOW_SECRET_HINT,
  findNewSecrets,
  formatSecretLocation,
  mayHoldSecrets,
  type SecretScanContext,
} from './shared.ts';

/** Programs that are given text only to put it in a file, or to hand it to another program on the line. */
const TEXT_WRITERS = /^(?:echo|printf|sed|perl|awk|(?:ba|z|da)?sh|eval|(?:set|add)-content|out-file|write-output)$/i;

const isRun = ({ kind }: Effect) => kind === 'run';

/** The line writes the value to a file that is meant for it, and gives it to no program that could send it on. */
async function isOnlyStored(value: string, { project, allEffects: effects }: SecretScanContext): Promise<boolean> {
  const receivesValue = (effect: Effect) =>
    effect.kind === 'run' &&
    !effect.wraps &&
    !TEXT_WRITERS.test(effect.name) &&
    effect.argv.some((word) => word.includes(value));
  if (effects.some(receivesValue)) return false;
  const writes = effects.filter((effect) => effect.kind === 'write');
  const certain = writes.filter(({ content }) => content?.includes(value));
  // In a sed script, what was taken for the secret may include the delimiters around it.
  const runsSed = effects.some((effect) => effect.kind === 'run' && effect.name === 'sed');
  const targets = certain.length ? certain : writes.filter(({ content }) => runsSed || content === undefined);
  const areMeantForIt = await Promise.all(targets.map(({ path }) => mayHoldSecrets(project, path)));
  return targets.length > 0 && areMeantForIt.every(Boolean);
}

/** Secrets typed into a command line, from where they reach the shell's history and the process list. */
export async function checkCommandLineSecrets(scan: SecretScanContext) {
  const places: string[] = [];
  for (const action of scan.event.tool?.actions ?? []) {
    if (action.type !== 'shell') continue;
    for (const secret of await findNewSecrets(scan, action.command)) {
      const value = action.command.slice(secret.start, secret.end);
      if (!(await isOnlyStored(value, scan))) places.push(formatSecretLocation(`line ${secret.line}`, secret));
    }
  }
  // The line is checked by the policy of the project where it runs, not of one that it only writes to.
  if (!places.length || (!scan.effects.some(isRun) && scan.allEffects.some(isRun))) return;
  return refuse(
    `The command holds ${plural(places.length, 'secret')}: ${sample(places, 5)}.`,
    'keep the value in a git-ignored file such as `.env`, and name it: `set -a; . ./.env; set +a; COMMAND "$NAME"`. ' +
      ALLOW_SECRET_HINT,
  );
}
