// Compiles the schemas into validators, then bundles each entry point into dist/.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import { builtInGates } from '../modules/index.ts';
import { compileChunks } from '../src/commands/install/code-cache.ts';
import { policySchema } from '../src/project/policy/schema.ts';
import { CONTRACT_SCHEMAS } from '../src/workflow/contracts/schemas.ts';
import { workflowSchema } from '../src/workflow/definition/schema.ts';
import { bundle } from './bundle/bundle.ts';
import { GRAMMARS_NOTICE, shipGrammars } from './bundle/grammars.ts';
import { gitleaksNotice, licencesOf } from './bundle/licences.ts';

/** Each has its entry point in src/bin/. Only `fleet` includes the AWS SDK. */
const PROGRAMS = ['fleet', 'hook', 'module-host', 'resident', 'strut', 'strut-workflow'];

/** These run inside a project's test runners, so each is one plain file that any Node can load. */
const REPORTERS = ['cargo', 'checker', 'go', 'jest-reporter', 'preload'];
const REPORTERS_DIR = 'src/workflow/checks/results/reporters';
const MODULE_API_DIR = 'src/engine/custom-gates/api';

const contracts = Object.entries(CONTRACT_SCHEMAS).map(([name, schema]) => [`contracts/${name}`, schema] as const);
const schemas = { policy: policySchema(builtInGates), workflow: workflowSchema, ...Object.fromEntries(contracts) };

for (const dir of ['generated', 'dist']) rmSync(dir, { recursive: true, force: true });
for (const dir of ['generated/contracts', 'dist', 'schemas/contracts']) mkdirSync(dir, { recursive: true });

for (const [name, schema] of Object.entries(schemas)) {
  const ajv = new Ajv({ allErrors: true, verbose: true, allowUnionTypes: true, code: { source: true } });
  writeFileSync(`generated/${name}.cjs`, standalone(ajv, ajv.compile(schema)));
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
}

// CommonJS, because Node starts it sooner than an ES module.
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
const sources = await Promise.all(PROGRAMS.map(bundle));
const notices = [licencesOf([...sources.flat(), shipGrammars()]), GRAMMARS_NOTICE, gitleaksNotice()];
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join(''));

// `strut/module`, for editors, `tsc` and a module's own unit tests. types.ts only declares, so it serves as the .d.mts.
const forNode = { bundle: true, platform: 'node', logLevel: 'warning' } as const;
const entryPoints = [`${MODULE_API_DIR}/index.ts`];
await build({ ...forNode, entryPoints, outfile: 'dist/module.mjs', format: 'esm', target: 'node20' });
cpSync(`${MODULE_API_DIR}/types.ts`, 'dist/module.d.mts');

await build({
  ...forNode,
  entryPoints: REPORTERS.map((name) => `${REPORTERS_DIR}/${name}.ts`),
  outdir: 'dist/reporters',
  outExtension: { '.js': '.cjs' },
  target: 'node14',
});
for (const name of ['python', 'rspec.rb'])
  cpSync(`${REPORTERS_DIR}/${name}`, `dist/reporters/${name}`, { recursive: true });
compileChunks('.');
