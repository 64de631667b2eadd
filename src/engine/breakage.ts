// When strut itself is broken it refuses changes and says why, but leaves open the ways to look and to repair.
import { run, write } from '../base/problem.ts';
import type { Effect } from '../effects/effect.ts';
import type { Finding } from './api.ts';
import type { Facts } from './context.ts';

function mustWait({ event, effects, project }: Facts): boolean {
  const isRepair = (effect: Effect) => project.loaded.broken?.paths.includes(effect.path);
  return event.name === 'PreToolUse' && effects.some((effect) => effect.kind !== 'read' && !isRepair(effect));
}

export function brokenPolicy(facts: Facts): Finding[] {
  const { broken } = facts.project.loaded;
  if (!broken || !mustWait(facts)) return [];
  const [path = '', rival] = broken.paths;
  const next = rival ? `keep what you need in \`${path}\` and ${run('rm', rival)}` : write(path, 'that put right');
  return [{ problem: `strut cannot read its policy, so it holds every change.\n${broken.cause}\n`, next }];
}

export function brokenGate(facts: Facts, cause: string): Finding[] {
  if (!mustWait(facts)) return [];
  return [
    {
      problem: `This gate could not do its check: ${cause}`,
      next: 'mend that cause or show it to the person, then try again',
    },
  ];
}
