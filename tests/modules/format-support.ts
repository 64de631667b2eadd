import { join } from 'node:path';
import { ROOT } from '../support/environment.ts';
import { type Scene, scene } from '../support/scene.ts';
import { repo } from '../support/worlds.ts';
import { policy } from '../workflow/checks/checking.ts';

export const UGLY = '{"a":1,\n\n"b":[ 2 ]}';
export const NEAT = '{\n\t"a": 1,\n\n\t"b": [2]\n}\n';

export function formatting(mode: string, home?: string) {
  const files = {
    'biome.json': '{}',
    '.gitignore': 'node_modules\ndist/\n.env\n',
    ...policy({ gates: { format: mode } }),
  };
  return scene((dir) => repo(dir, files).link('node_modules', join(ROOT, 'node_modules')), home);
}

export const trust = (s: Scene) => s.person('trust');
