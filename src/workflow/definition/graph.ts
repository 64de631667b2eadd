import type { StepRoute, Workflow, WorkflowStep } from './workflow.ts';

/** Mermaid reads entities, so no name can end its label. */
const quoted = (...lines: string[]): string =>
  `"${lines.map((line) => line.replace(/[^\p{L}\p{N} .,:_+-]/gu, (char) => `#${char.codePointAt(0)};`)).join('<br/>')}"`;

function nodeOf(step: WorkflowStep, node: string): string {
  const agents = [step.agent ?? []]
    .flat()
    .map((agent) =>
      typeof agent === 'string' ? agent : agent.name + (agent.when ? `, if ${agent.when.join(' + ')}` : ''),
    );
  const doers = [...agents, ...[step.run ?? []].flat()];
  const label = quoted(step.id, ...doers, ...(step.when ? [`only if ${step.when.join(' + ')}`] : []));
  if (step.completion?.require_approval) return `${node}{{${label}}}`;
  return step.run && !step.agent ? `${node}[[${label}]]` : `${node}[${label}]`;
}

/** A Mermaid flowchart. Hexagons wait for a person, barred boxes are the engine's, and dotted lines lead back. */
export function renderMermaidGraph({ steps }: Workflow): string {
  const node = (id: string) => `s${steps.findIndex((step) => step.id === id)}`;
  const nodes = steps.flatMap((step, at) => {
    const { each } = step;
    const opens =
      each && steps[at - 1]?.each?.id !== each.id
        ? [`subgraph each${at} [${quoted(`for each task in ${each.from}`)}]`]
        : [];
    const closes = each && steps[at + 1]?.each?.id !== each.id ? ['end'] : [];
    return [...opens, `${each ? '  ' : ''}${nodeOf(step, node(step.id))}`, ...closes];
  });
  const onward = steps.slice(1).map((_, at) => `s${at} --> s${at + 1}`);
  const backward = steps.flatMap(({ id, on_verdict = {}, on_fail, on_reject }) => {
    const routes: [string, StepRoute | undefined][] = [
      ...Object.entries(on_verdict),
      ['fails', on_fail],
      ['rejected', on_reject ? { goto: on_reject } : undefined],
    ];
    return routes.flatMap(([cause, route]) => {
      if (!route) return [];
      if (route === 'halt') return `${node(id)} -.->|${quoted(cause)}| halt([halt])`;
      return `${node(id)} -.->|${quoted(route.rounds ? `${cause}, up to ${route.rounds}` : cause)}| ${node(route.goto)}`;
    });
  });
  return ['flowchart TD', ...[...nodes, ...onward, ...backward].map((line) => `  ${line}`)].join('\n');
}
