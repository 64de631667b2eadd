import { scene } from './scene.ts';
import { put } from './scratch.ts';
import { repo } from './worlds.ts';

/** A module's text, with `check` on line 5. */
export const moduleText = (
  id: string,
  check: string,
  more = '',
) => `import { defineModule, refuse } from 'strut/module';
export default defineModule({
  id: '${id}', description: 'A test.', on: ['PreToolUse'], ${more}
  async check(context: any) {
    ${check}
  },
});
`;

export const refusing = (id: string, words = 'No.') => moduleText(id, `return refuse('${words}', 'stop');`);

const under = (dir: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${dir}/${name}`, text]));

export const inProject = (files: Record<string, string>) => under('.strut/modules', files);

export const putGlobal = (home: string, files: Record<string, string>) =>
  put(home, under('.claude/strut/modules', files));

/** A repository on main with these files, in which only docs may change. */
export const sceneWith = (files: Record<string, string> = {}, home?: string) =>
  scene((dir) => repo(dir, files, { remote: false }), home);
