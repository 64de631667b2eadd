import type { Effect } from '../effects/effect.ts';
import { NON_GATE_IDS } from '../project/policy/custom-rules.ts';
import { resolveRealPath } from '../shared/files.ts';
import { formatProblem } from '../shared/problem.ts';
import type { EventName, HookEvent } from './event.ts';
import type { GateFinding, Verdict } from './gate.ts';

/** Claude Code truncates added context past 10,000 characters. */
const MAX_LINES = 12;

const HEADINGS = {
  pass: '',
  warn: 'strut let this through, with a warning:',
  ask: 'strut needs a person to allow this:',
  deny: 'strut refused this. Do what each line says, in order, then try again:',
};

const WARNINGS_HEADING = 'Warnings, which hold nothing up:';
const NOTHING_RAN = 'Nothing in the line ran, not even the commands before the one that was refused.';

const POST_CHECK_HEADING = 'Files changed while that command ran:';

/** These events come when there is no call left to refuse. */
const HEADINGS_AFTERWARDS: Partial<Record<EventName, string>> = {
  PostToolUse: POST_CHECK_HEADING,
  PostToolUseFailure: POST_CHECK_HEADING,
  Stop: 'Before you stop:',
};

const WANTS_TRUST =
  "The project's policy is more lenient here, but no person has trusted it as it is now. `strut trust` would make it count.";

/** `strut waive` alone covers every gate of the refusal but the guards. */
function overrideHint(blocking: GateFinding[]): string {
  const gates = blocking.filter(({ gate }) => !NON_GATE_IDS.includes(gate));
  const waivers = [...new Set(gates.map(({ gate, guard }) => `\`strut waive${guard ? ` ${gate}` : ''}\``))];
  return `If this is wrong here, the person can type ${waivers.join(' and ') || '`strut off`'}.`;
}

/** A wrapper is no command of its own, and nor is the bare `sh` that stands for what strut could not read. */
const hasSeveralCommands = (effects: readonly Effect[]): boolean =>
  effects.filter((it) => it.kind === 'run' && !it.wraps && `${it.argv}` !== 'sh').length > 1;

/** One line for each finding, in the order to fix them. */
export function formatFindings(findings: GateFinding[], cwd: string): string[] {
  const lines = [...new Set(findings.map((finding) => `[${finding.gate}] ${formatProblem(finding)}`))];
  const hidden = lines.length - MAX_LINES;
  const elsewhere = [...new Set(findings.map(({ root }) => root))].filter((root) => root !== resolveRealPath(cwd));
  return [
    ...lines.slice(0, MAX_LINES),
    ...(hidden > 0 ? [`…and ${hidden} more.`] : []),
    ...(findings.some(({ wantsTrust }) => wantsTrust) ? [WANTS_TRUST] : []),
    ...(elsewhere.length ? [`These paths and commands start from ${elsewhere.join(' and ')}.`] : []),
  ];
}

/** What the agent is told. Empty for the usual pass. */
export function formatVerdict(
  { decision, findings, notes }: Verdict,
  { name, cwd }: HookEvent,
  effects: readonly Effect[] = [],
): string {
  if (decision === 'pass') return notes.join('\n');
  const heading = HEADINGS_AFTERWARDS[name] ?? HEADINGS[decision];
  if (decision === 'warn')
    return [name === 'Stop' ? WARNINGS_HEADING : heading, ...formatFindings(findings, cwd), ...notes].join('\n');
  const blocking = findings.filter(({ mode }) => mode === 'block');
  const warnings = findings.filter(
    (it) => it.mode !== 'block' && !blocking.some(({ problem }) => problem === it.problem),
  );
  const isRefused = decision === 'deny';
  return [
    heading,
    ...formatFindings(blocking, cwd),
    ...(isRefused && name === 'PreToolUse' && hasSeveralCommands(effects) ? [NOTHING_RAN] : []),
    ...notes,
    ...(isRefused ? [overrideHint(blocking)] : []),
    ...(warnings.length ? [WARNINGS_HEADING, ...formatFindings(warnings, cwd)] : []),
  ].join('\n');
}
