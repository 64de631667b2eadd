/** A hook's reply, as the client understands it. `allow` is no pass: it skips the person's own permission prompt. */
export interface Answer {
  decision: 'pass' | 'allow' | 'ask' | 'deny' | 'error';
  /** What the model is told. */
  text: string;
  /** The ids in brackets at the start of its lines, in order. */
  gates: string[];
  /** What the person is told. */
  notice?: string;
}

interface Output {
  code: number | null;
  stdout: string;
  stderr: string;
}

const answer = (decision: Answer['decision'], text: string, notice?: string): Answer => ({
  decision,
  text,
  gates: [...text.matchAll(/^\[([\w-]+)\]/gm)].map(([, gate]) => gate as string),
  notice,
});

export function readAnswer({ code, stdout, stderr }: Output): Answer {
  if (code === 2) return answer('deny', stderr);
  if (code !== 0) return answer('error', stderr);
  if (!stdout.trim().startsWith('{')) return answer('pass', stdout);
  const { hookSpecificOutput: specific = {}, decision, reason, systemMessage } = JSON.parse(stdout);
  return answer(
    specific.permissionDecision ?? (decision === 'block' ? 'deny' : 'pass'),
    specific.permissionDecisionReason ?? reason ?? specific.additionalContext ?? '',
    systemMessage,
  );
}
