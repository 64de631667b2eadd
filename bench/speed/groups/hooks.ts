import { bash, type Call, read, readOnly, refused, Session, sourceWrite } from '../calls.ts';
import { coldHome, emptyNodeHome, PEER, peerHome, warmHome } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { type Case, takeTurns } from '../measure.ts';
import type { Row } from '../table.ts';

interface Kind {
  name: string;
  /** The last is timed; any others lead up to it. */
  calls(dir: string, round: number): [...Call[], Call];
  coldMost?: number;
  peer?: boolean;
}

const START: Call = { event: 'SessionStart', fields: { source: 'startup' } };
const PROMPT: Call = { event: 'UserPromptSubmit', fields: { prompt: 'Sum the cart' } };

const alone = (call: Call): Kind => ({ name: call.event, calls: () => [call] });
const following = (first: Call, call: Call): Kind => ({ name: call.event, calls: () => [first, call] });
const afterCommand = (event: string): Kind => ({
  name: `${event}, a script`,
  calls(_, round) {
    const call = bash(`node scripts/report.js ${round}`);
    return [call, { ...call, event }];
  },
});

const KINDS: Kind[] = [
  alone(START),
  alone(PROMPT),
  { name: 'PreToolUse, Read', calls: (dir) => [read(dir, 'src/cart.js')] },
  { name: 'PreToolUse, read-only command', calls: (_, round) => [readOnly(round)], coldMost: 2, peer: true },
  { name: 'PreToolUse, source write', calls: (dir, round) => [sourceWrite(dir, round)], coldMost: 3.5, peer: true },
  { name: 'PreToolUse, refused command', calls: () => [refused()], peer: true },
  { name: 'PreToolUse, a script', calls: (_, round) => [bash(`node scripts/report.js ${round}`)] },
  afterCommand('PostToolUse'),
  afterCommand('PostToolUseFailure'),
  alone({ event: 'ConfigChange', fields: { source: 'project_settings' } }),
  alone({ event: 'PreCompact', fields: { trigger: 'auto' } }),
  following(PROMPT, { event: 'Stop', fields: { stop_hook_active: false, last_assistant_message: 'Read it.' } }),
  following(START, { event: 'SessionEnd', fields: { reason: 'other' } }),
];

function caseOf({ name, calls }: Kind, label: string, session: Session): Case {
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

export async function hooks(lab: Lab): Promise<Row[]> {
  const empty = new Session(lab, emptyNodeHome(lab));
  const peer = new Session(lab, await peerHome(lab));
  const warm = new Session(lab, await warmHome(lab));
  const cold = new Session(lab, await coldHome(lab));
  const against: Case = { name: 'empty Node hook', run: (round) => empty.fire(readOnly(round)) };
  const cases = KINDS.flatMap((kind) => [
    { ...caseOf(kind, 'warm', warm), against },
    { ...caseOf(kind, 'cold', cold), against, most: kind.coldMost },
    ...(kind.peer ? [{ ...caseOf(kind, PEER, peer), against }] : []),
  ]);
  return takeTurns(lab, 15, [against, ...cases]);
}
