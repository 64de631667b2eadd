// Compiles the schemas into validators, then bundles each entry point into dist/.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import { modules } from '../modules/index.ts';
import { policySchema } from '../src/policy/schema.ts';
import { workflowSchema } from '../src/workflow/schema.ts';

const schemas = { policy: policySchema(modules), workflow: workflowSchema };

for (const dir of ['generated', 'dist']) rmSync(dir, { recursive: true, force: true });
for (const dir of ['generated', 'dist', 'schemas']) mkdirSync(dir, { recursive: true });

for (const [name, schema] of Object.entries(schemas)) {
  const ajv = new Ajv({ allErrors: true, verbose: true, allowUnionTypes: true, code: { source: true } });
  writeFileSync(`generated/${name}.cjs`, standalone(ajv, ajv.compile(schema)));
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
}

// CommonJS, because Node starts it sooner than an ES module.
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
await build({
  // fleet.js alone holds the AWS SDK.
  entryPoints: {
    fleet: 'src/fleet.ts',
    hook: 'src/hook.ts',
    resident: 'src/resident.ts',
    strut: 'src/strut.ts',
    'strut-workflow': 'src/strut-workflow.ts',
  },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  external: ['better-sqlite3'],
  supported: { 'dynamic-import': false },
  define: { BUNDLE_DIR: '__dirname', 'import.meta.dirname': '__dirname' },
  logLevel: 'warning',
});
