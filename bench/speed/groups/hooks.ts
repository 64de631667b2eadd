import { type WorldName, worlds } from '../../../tests/support/worlds.ts';
import { bash, type Call, read, readOnly, refused, Session, sourceWrite } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { coldHome, emptyNodeHome, PEER, peerHome, warmHome } from '../homes.ts';
import { type Case, measureInTurns } from '../measure.ts';
import type { Row } from '../table.ts';

interface Kind {
  name: string;
  /** The last is timed; any others lead up to it. */
  calls(dir: string, round: number): [...Call[], Call];
  /** `ready` if left out. */
  world?: WorldName;
  coldMaxRatio?: number;
  peer?: boolean;
}

const START: Call = { event: 'SessionStart', fields: { source: 'startup' } };
const PROMPT: Call = { event: 'UserPromptSubmit', fields: { prompt: 'Sum the cart' } };

const alone = (call: Call): Kind => ({ name: call.event, calls: () => [call] });
const following = (first: Call, call: Call): Kind => ({ name: call.event, calls: () => [first, call] });
const afterCommand = (event: string, world: WorldName): Kind => ({
  name: `${event}, a script on ${world === 'main' ? 'main' : 'a work branch'}`,
  world,
  calls(_, round) {
    const call = bash(`node scripts/report.js ${round}`);
    return [call, { ...call, event }];
  },
});

const KINDS: Kind[] = [
  alone(START),
  alone(PROMPT),
  { name: 'PreToolUse, Read', calls: (dir) => [read(dir, 'src/cart.js')] },
  { name: 'PreToolUse, read-only command', calls: (_, round) => [readOnly(round)], coldMaxRatio: 2, peer: true },
  { name: 'PreToolUse, source write', calls: (dir, round) => [sourceWrite(dir, round)], coldMaxRatio: 3.5, peer: true },
  { name: 'PreToolUse, refused command', calls: () => [refused()], peer: true },
  { name: 'PreToolUse, a script', calls: (_, round) => [bash(`node scripts/report.js ${round}`)] },
  // strut looks for a script's changes only where a gate would refuse them, as on main.
  afterCommand('PostToolUse', 'ready'),
  afterCommand('PostToolUse', 'main'),
  afterCommand('PostToolUseFailure', 'main'),
  alone({ event: 'ConfigChange', fields: { source: 'project_settings' } }),
  alone({ event: 'PreCompact', fields: { trigger: 'auto' } }),
  following(PROMPT, { event: 'Stop', fields: { stop_hook_active: false, last_assistant_message: 'Read it.' } }),
  following(START, { event: 'SessionEnd', fields: { reason: 'other' } }),
];

function caseOf(bench: BenchContext, { name, calls, world = 'ready' }: Kind, label: string, home: string): Case {
  const session = new Session(bench, home, bench.project(worlds[world]).dir);
  let last: Call;
  return {
    name: `${name}, ${label}`,
    async before(round) {
      const leading = calls(session.dir, round);
      last = leading.pop() as Call;
      for (const call of leading) await session.fire(call);
    },
    run: () => session.fire(last),
  };
}

export async function hooks(bench: BenchContext): Promise<Row[]> {
  const empty = new Session(bench, emptyNodeHome(bench));
  const peer = await peerHome(bench);
  const warm = await warmHome(bench);
  const cold = await coldHome(bench);
  const reference: Case = { name: 'empty Node hook', run: (round) => empty.fire(readOnly(round)) };
  const cases = KINDS.flatMap((kind) => [
    { ...caseOf(bench, kind, 'warm', warm), reference },
    { ...caseOf(bench, kind, 'cold', cold), reference, maxRatio: kind.coldMaxRatio },
    ...(kind.peer ? [{ ...caseOf(bench, kind, PEER, peer), reference }] : []),
  ]);
  return measureInTurns(bench, 15, [reference, ...cases]);
}
