// The time that hooks add to one tool call in the real client, with every hook around the call counted.
import assert from 'node:assert';
import { join } from 'node:path';
import { bashStep, runClient, writeStep } from '../../../tests/support/real-client.ts';
import { sourceText } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { emptyNodeHome, PEER, peerHome, warmHome } from '../homes.ts';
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

async function oneSession(bench: BenchContext, home: string): Promise<Sample[]> {
  const { calls, warmUp } = bench.size({ calls: 24, warmUp: 4 }, { calls: 2, warmUp: 1 });
  const cwd = bench.project().dir;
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

export async function client(bench: BenchContext): Promise<Row[]> {
  const homes = {
    none: bench.dir(),
    empty: emptyNodeHome(bench),
    peer: await peerHome(bench),
    strut: await warmHome(bench),
  };
  const samples: Sample[] = [];
  for (let round = 0; round < bench.size(3, 1); round++) {
    for (const home of Object.values(homes)) {
      bench.signal.throwIfAborted();
      samples.push(...(await oneSession(bench, home)));
    }
  }
  return Object.keys(TOOLS).flatMap((tool) => {
    const time = (home: string) =>
      median(samples.filter((it) => it.home === home && it.tool === tool).map((it) => it.ms));
    const added = (label: string, home: string) => ({
      name: `${tool}, added by ${label}`,
      value: time(home) - time(homes.none),
    });
    const reference = added('an empty Node hook', homes.empty);
    return [
      { name: `${tool}, with no hook`, value: time(homes.none) },
      reference,
      { ...added(PEER, homes.peer), reference },
      { ...added('strut', homes.strut), reference, maxRatio: 0.3 },
    ];
  });
}
