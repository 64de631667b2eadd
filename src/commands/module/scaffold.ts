// `strut module new`: a working module, its cases, and what an editor needs to check it.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { moduleNameError } from '../../engine/custom-gates/module-gates.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import { moduleFolders, moduleNamesIn } from '../../project/policy/module-folder.ts';
import type { Project } from '../../project/project.ts';
import { ensureStrutDir } from '../../project/store/state-folders.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { runtimeRoot } from '../../shared/runtime.ts';

const TYPES = 'strut-module.d.ts';

const moduleText = (id: string) => `import { defineModule, refuse } from 'strut/module';

export default defineModule({
  id: '${id}',
  description: 'Files marked as unfinished are not committed.',
  on: ['PreToolUse'],
  options: {
    marker: { type: 'string', default: 'DO NOT COMMIT', description: 'The text that marks a file.' },
  },
  async check({ changesTo, options }) {
    for (const { via, files } of await changesTo('source', 'test')) {
      if (via !== 'commit') continue;
      for (const file of files) {
        if ((await file.after())?.includes(options.marker)) {
          return refuse(\`\${file.path} is marked \${options.marker}.\`, 'finish that work, or commit without the file');
        }
      }
    }
  },
});
`;

const casesText = (id: string) => `# \`strut module test ${id}\` checks each call, and runs none of them.
- name: a marked file cannot be committed
  bash: echo '// DO NOT COMMIT' > app.js && git add . && git commit -m Try
  expect: deny
  says: app.js is marked

- name: it can still be written
  write: app.js
  content: // DO NOT COMMIT
  expect: pass

- name: policy can choose another marker
  options: { marker: WIP }
  files: { app.js: "start();\\n" }
  bash: echo '// WIP' >> app.js && git commit -am Try
  expect: deny
`;

const TSCONFIG = {
  compilerOptions: {
    target: 'es2023',
    module: 'preserve',
    strict: true,
    noEmit: true,
    checkJs: true,
    allowImportingTsExtensions: true,
    paths: { 'strut/module': [`./${TYPES}`] },
  },
};

/** Returns the files that it wrote, the module first. Only the copy of strut's types is ever overwritten. */
export function scaffoldModule(project: Project, id: string, isGlobal: boolean, builtIn: readonly GateDefinition[]) {
  const nameError = moduleNameError(id, builtIn);
  if (nameError) throw new BadInput(nameError);
  const { store } = project;
  const folders = moduleFolders(project.root, store.dir);
  const takenIn = folders.find((folder) => moduleNamesIn(folder).includes(id));
  if (takenIn) throw new Refused(`${takenIn} already has \`${id}\`. Choose another name.`);
  if (project.policy.rules.some((rule) => rule.id === id))
    throw new Refused(`A rule is called \`${id}\`. Choose another name.`);

  const dir = folders[isGlobal ? 0 : 1];
  const files = {
    [`${id}.ts`]: moduleText(id),
    [`${id}.cases.yml`]: casesText(id),
    'tsconfig.json': `${JSON.stringify(TSCONFIG, null, 2)}\n`,
    [TYPES]: readFileSync(join(runtimeRoot(), 'dist', 'module.d.mts'), 'utf8'),
  };
  if (isGlobal) ensureStrutDir(store.dir);
  mkdirSync(dir, { recursive: true });
  const toWrite = Object.entries(files).filter(([name]) => name === TYPES || !statOf(join(dir, name)));
  for (const [name, text] of toWrite) {
    // A cloned repository may have a symbolic link of this name. Never write through it.
    rmSync(join(dir, name), { force: true });
    writeFileSync(join(dir, name), text, { flag: 'wx' });
  }
  return toWrite.map(([name]) => join(dir, name));
}
