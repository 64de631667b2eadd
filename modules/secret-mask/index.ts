// The hooks module has every result masked. This is for a client without it, where a hook after each call would cost too much.
import type { Effect } from '../../src/effects/effect.ts';
import { defineGate, type GateDefinition } from '../../src/engine/gate.ts';
import { postCheckNotes } from '../../src/engine/post-check/post-check.ts';
import { maskSpans } from '../../src/shared/secrets/mask.ts';

/** Commands that print an environment, a configuration or a log, by their words. */
const MAY_PRINT_SECRET = new RegExp(
  [
    /^(?:env|printenv|set|export|declare|typeset|history|ps|pgrep|journalctl|(?:Get-ChildItem|gci|dir) env:\S*)(?: -\S+| [a-z]+)*$/,
    /^(?:printenv|source|\.|dotenv|ssh|curl|http) /,
    /^(?!rm |mkdir |git (?:add|commit|diff) )\S+(?: \S+)* (?:env|printenv|config|configure|inspect|describe|remote|logs|output|show|variables|vars|secrets?|status --?o\w*|-o ?(?:yaml|json))(?:[ :]|$)/,
    /\b(?:environ|process\.env|getenv|ENV)\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

const mayPrintSecret = (effect: Effect): boolean =>
  effect.kind === 'run' && MAY_PRINT_SECRET.test([effect.name, ...effect.argv.slice(1, 20)].join(' ').slice(0, 1000));

const secretMask: GateDefinition = defineGate({
  id: 'secret-mask',
  description: "Secrets in a tool's result are masked before the model or the transcript gets it.",
  on: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
  guard: true,
  async after({ event: { name, session, tool }, effects, project, verdict }) {
    if (!tool?.callId) return;
    // Any note of the session's makes the hook entry start strut after the call.
    const [notes, note] = [postCheckNotes<true>(project.workspace, session), `mask-${tool.callId}`];
    if (name === 'PreToolUse') {
      if (verdict.decision !== 'deny' && effects.some(mayPrintSecret)) notes.add(note, true);
      return;
    }
    notes.remove(note);
    const { stdout, stderr = '' } = tool.output ?? {};
    if (typeof stdout !== 'string' || typeof stderr !== 'string' || verdict.output) return;
    const { secretsToMask } = await import('./secrets-to-mask.ts');
    const [inOut = [], inErr = []] = await secretsToMask(
      secretMask,
      project.workspace,
      [stdout, stderr],
      project.checkout?.worktree.cache,
    );
    if (inOut.length || inErr.length)
      verdict.output = { ...tool.output, stdout: maskSpans(stdout, inOut), stderr: maskSpans(stderr, inErr) };
  },
});

export default secretMask;
