import type { Condition, StepAgent, StepRoute, Workflow, WorkflowStep } from './workflow.ts';

/** A quoted label. Special characters become Mermaid entities, so that no name can close the quotes. */
const quoted = (...lines: string[]): string =>
  `"${lines.map((line) => line.replace(/[^\p{L}\p{N} .,:_+-]/gu, (char) => `#${char.codePointAt(0)};`)).join('<br/>')}"`;

const describeCondition = ({ when, unless }: Condition): string[] => [
  ...(when ? [`if ${when.join(' + ')}`] : []),
  ...(unless ? [`unless ${unless.join(' or ')}`] : []),
];

const describeAgent = (agent: string | StepAgent): string =>
  typeof agent === 'string' ? agent : [agent.name, ...describeCondition(agent)].join(', ');

function nodeOf(step: WorkflowStep, node: string): string {
  const agents = [step.agent ?? []].flat().map(describeAgent);
  const performers = [...agents, ...[step.run ?? []].flat()];
  const label = quoted(
    step.id,
    ...performers,
    ...describeCondition(step).map((text) => text.replace(/^if/, 'only if')),
  );
  if (step.completion?.require_approval) return `${node}{{${label}}}`;
  return step.run && !step.agent ? `${node}[[${label}]]` : `${node}[${label}]`;
}

/** A Mermaid flowchart. Hexagons wait for a person, double-edged boxes are run by strut, and dotted lines go back. */
export function renderMermaidGraph({ steps }: Workflow): string {
  const node = (id: string) => `s${steps.findIndex((step) => step.id === id)}`;
  const nodes = steps.flatMap((step, at) => {
    const { each } = step;
    if (!each) return nodeOf(step, node(step.id));
    const subgraph = `subgraph each${at} [${quoted(`for each task in ${each.from}`)}]`;
    const opens = steps[at - 1]?.each?.id === each.id ? [] : [subgraph];
    const closes = steps[at + 1]?.each?.id === each.id ? [] : ['end'];
    return [...opens, `  ${nodeOf(step, node(step.id))}`, ...closes];
  });
  const forward = steps.slice(1).map((_, at) => `s${at} --> s${at + 1}`);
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
  return ['flowchart TD', ...[...nodes, ...forward, ...backward].map((line) => `  ${line}`)].join('\n');
}
