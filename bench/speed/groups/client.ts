// The time that hooks add to one tool call in the real client, with every hook around the call counted.
import assert from 'node:assert';
import { join } from 'node:path';
import { bashStep, runClient, writeStep } from '../../../tests/support/real-client.ts';
import { sourceText } from '../calls.ts';
import { emptyNodeHome, PEER, peerHome, warmHome } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { median } from '../measure.ts';
import type { Row } from '../table.ts';

const TOOLS = {
  Write: (cwd: string, n: number) => writeStep(join(cwd, `src/part${n}.js`), sourceText(n, 2048)),
  Bash: (_: string, n: number) => bashStep(`git status --short | head -${n + 1}`),
};

interface Sample {
  home: string;
  tool: string;
  ms: number;
}

async function oneSession(lab: Lab, home: string): Promise<Sample[]> {
  const { calls, warmUp } = lab.size({ calls: 24, warmUp: 4 }, { calls: 2, warmUp: 1 });
  const cwd = lab.project().dir;
  const steps = Object.entries(TOOLS).flatMap(([tool, step]) =>
    Array.from({ length: calls }, (_, n) => ({ tool, step: step(cwd, n), counts: n >= warmUp })),
  );
  const { results, stderr } = await runClient({ home, cwd, script: steps.map(({ step }) => step) });
  return steps.flatMap(({ tool, counts }, index) => {
    const result = results[index];
    assert(result && !result.isError, `${tool} failed in the client: ${result?.text ?? stderr}`);
    return counts ? { home, tool, ms: result.ms } : [];
  });
}

export async function client(lab: Lab): Promise<Row[]> {
  const homes = { none: lab.dir(), empty: emptyNodeHome(lab), peer: await peerHome(lab), strut: await warmHome(lab) };
  const samples: Sample[] = [];
  for (let round = 0; round < lab.size(3, 1); round++) {
    for (const home of Object.values(homes)) {
      lab.signal.throwIfAborted();
      samples.push(...(await oneSession(lab, home)));
    }
  }
  return Object.keys(TOOLS).flatMap((tool) => {
    const time = (home: string) =>
      median(samples.filter((it) => it.home === home && it.tool === tool).map((it) => it.ms));
    const added = (label: string, home: string) => ({
      name: `${tool}, added by ${label}`,
      value: time(home) - time(homes.none),
    });
    const against = added('an empty Node hook', homes.empty);
    return [
      { name: `${tool}, with no hook`, value: time(homes.none) },
      against,
      { ...added(PEER, homes.peer), against },
      { ...added('strut', homes.strut), against, most: 0.3 },
    ];
  });
}
