import { SPEC, TEST } from './worlds.ts';

export type Advice = { run: string } | { write: string; content: string };

/** The steps that a refusal gives, as an agent that knows nothing else would take them. */
export function adviceIn(refusal: string): Advice[] {
  return [...refusal.matchAll(/^\[([\w-]+)\].*? Next: (run|write) `([^`]+)`/gms)].map(([, gate, verb, subject = '']) =>
    verb === 'run' ? { run: subject } : { write: subject, content: gate === 'spec-gate' ? SPEC : TEST },
  );
}
