// Runs a folder's files from their text, with types stripped and lines where they were.
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join, posix } from 'node:path';
import { compileFunction } from 'node:vm';
import { type ModuleSource, SCRIPT_EXTENSION } from '../../../project/policy/module-folder.ts';
import { DiskCache, hasNoSecret } from '../../../shared/disk-cache.ts';
import { errorMessage } from '../../../shared/errors.ts';
import * as api from '../api/index.ts';
import type * as Declared from '../api/types.ts';
import type { ModuleSources } from '../protocol.ts';

const ENDINGS = ['.ts', '.mts', '.cts', '.js', '.mjs', '.cjs'];

/** Gives a clear error for a name that the public API lacks, such as one copied from a built-in gate. */
const API = new Proxy(
  { __esModule: true, ...(api satisfies Record<keyof typeof Declared, unknown>) },
  {
    get(target, name) {
      if (name in target || typeof name === 'symbol' || name === 'then') return Reflect.get(target, name);
      throw new Error(`\`strut/module\` has no \`${name}\`. It has ${Object.keys(api).join(', ')}.`);
    },
  },
);

/** V8's own messages would puzzle someone who wrote an ES module. */
const UNSUPPORTED: [said: RegExp, meant: string][] = [
  [/^await is only valid/, '`await` works only inside an async function, not at the top level.'],
  [/'import\.meta'/, '`import.meta` is not supported. Use `__dirname` or `__filename`.'],
];

function functionOf(code: string, parameters: string[], filename: string) {
  try {
    return compileFunction(code, parameters, { filename });
  } catch (error) {
    const fault = error as SyntaxError;
    fault.message = UNSUPPORTED.find(([said]) => said.test(fault.message))?.[1] ?? fault.message;
    throw fault;
  }
}

type Compiled = { code: string } | { fault: string };

async function compile({ path, text }: ModuleSource, { dir, strutDir }: ModuleSources): Promise<Compiled> {
  const file = join(dir, path);
  const kept = new DiskCache<string>(strutDir, file, text);
  const known = kept.read();
  if (known !== undefined) return { code: known };
  if (text.includes('\0')) return { fault: `${file}: The file is UTF-16 or binary. Save it as UTF-8.` };
  const { transform } = await import('sucrase');
  try {
    const transforms = path.endsWith('ts') ? (['typescript', 'imports'] as const) : (['imports'] as const);
    const { code } = transform(text, { transforms: [...transforms], disableESTransforms: true });
    await kept.write(code, () => hasNoSecret(text));
    return { code };
  } catch (error) {
    const { line = 1, column = 1 } = (error as { loc?: { line: number; column: number } }).loc ?? {};
    return { fault: `${file}:${line}:${column}: ${errorMessage(error).replace(/ \(\d+:\d+\)$/, '')}` };
  }
}

/** Resolves to a function that gives a file's exports, by its path in the folder. */
export async function createModuleLoader(folder: ModuleSources): Promise<(path: string) => unknown> {
  const files = new Map<string, Compiled>();
  for (const file of folder.files) {
    if (SCRIPT_EXTENSION.test(file.path)) files.set(file.path, await compile(file, folder));
    if (file.path.endsWith('.json'))
      files.set(file.path, { code: `module.exports = JSON.parse(${JSON.stringify(file.text)})` });
  }
  const loaded = new Map<string, { exports: unknown }>();

  function imported(name: string, from: string): unknown {
    if (name === 'strut/module') return API;
    if (isBuiltin(name)) return createRequire(process.execPath)(name);
    const path = posix.join(posix.dirname(from), name);
    const stems = [path.replace(SCRIPT_EXTENSION, ''), posix.join(path, 'index')];
    const spellings = [path, ...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending))];
    const found = name.startsWith('.') && spellings.find((spelling) => files.has(spelling));
    if (found) return load(found);
    throw new Error(
      `\`${name}\` cannot be imported. A module can import \`strut/module\`, Node's own modules, and scripts and JSON in ${folder.dir}.`,
    );
  }

  function load(path: string): unknown {
    const known = loaded.get(path);
    if (known) return known.exports;
    const compiled = files.get(path) as Compiled;
    if ('fault' in compiled) throw new Error(compiled.fault);
    const [module, filename] = [{ exports: {} }, join(folder.dir, path)];
    loaded.set(path, module);
    const require = (name: string) => imported(name, path);
    const scope = { module, exports: module.exports, require, __filename: filename, __dirname: dirname(filename) };
    functionOf(compiled.code, Object.keys(scope), filename)(...Object.values(scope));
    return module.exports;
  }
  return load;
}
