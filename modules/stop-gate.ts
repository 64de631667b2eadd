import { type Context, defineModule, type Finding, refuse, run, type Work } from 'strut/module';

/** End-to-end tests are slow, and are for `e2e-merge` to ask for. */
const VERBS = ['fmt', 'lint', 'typecheck', 'test', 'build', 'securityscan'] as const;

const MOVES = ['start', 'complete', 'back'];

const movesWorkflow = ({ effects }: Context): boolean =>
  effects.some(
    (it) => it.kind === 'run' && /^strut(-workflow)?$/.test(it.name) && it.argv.some((word) => MOVES.includes(word)),
  );

async function unfinished({ changedSource, checks, workflow }: Work, agent?: string): Promise<Finding[]> {
  const flow = await workflow();
  // A step's own agent does not complete it: whoever sent that agent does.
  if (flow ? agent && flow.current.agent : !changedSource) return [];
  if ((await checks.commandsFor('test')).length === 0 || flow?.current.completion?.require_failing) return [];
  if (flow && !(await flow.offBranch())) {
    const missing = await flow.missing();
    if (missing.some(({ awaitsPerson }) => awaitsPerson)) return [];
    const problem = `Workflow ${flow.name} is still at step ${flow.step.id}. If you are stopping on purpose, say why.`;
    return [...missing, refuse(problem, flow.completing)];
  }
  const unmet = new Map<string, string>();
  for (const verb of changedSource ? VERBS : [])
    for (const { problem } of await checks.unmet([verb])) unmet.set(verb, problem);
  if (unmet.size === 0) return [];
  const next = `${run('strut', 'verify', ...unmet.keys())}, or tell the person what is unchecked and why`;
  return [refuse(`Source changed in this turn. ${[...unmet.values()].join(' ')}`, next)];
}

export default defineModule({
  id: 'stop-gate',
  description: 'A turn that changed source ends with green checks, and one that worked on a step ends the step.',
  on: ['UserPromptSubmit', 'PreToolUse', 'Stop', 'SessionEnd'],
  late: true,
  async check({ event, project, turn }) {
    if (event.name !== 'Stop' || event.stop?.again) return;
    const findings: Finding[] = [];
    for (const work of await turn.work()) {
      const where = work.project === project ? '' : `In ${work.project.root}: `;
      findings.push(...(await unfinished(work, event.agent)).map(({ problem, next }) => refuse(where + problem, next)));
    }
    return findings;
  },
  async after(context) {
    const { event, project, effects, verdict, turn, changes } = context;
    if (event.name !== 'PreToolUse') return turn.end();
    if (verdict.decision === 'deny') return;
    const edits = (await changes())
      .flatMap(({ via, files }) => (via === 'edit' ? files : []))
      .filter((file) => file.class);
    if (edits.some((file) => file.class === 'source')) turn.note(project, 'changed-source');
    else if (edits.length > 0 || movesWorkflow(context)) turn.note(project, 'worked');
    if (effects.some((effect) => effect.kind === 'run' && effect.opaque)) turn.note(project, 'ran');
  },
});
