// Each program in dist/ is this file, with its name filled in. It loads the program's chunks as they are asked for.
'use strict';
const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

/** Built-in modules that are slow to load and that many calls never use, so they are loaded at first use. */
const DEFERRED = /^(?:node:)?(?:child_process|crypto|fs\/promises|os)$/;

const PROGRAM = '{{name}}';
const chunks = new Map();

/** The V8 code cache for this version of Node. Without one, a chunk still works, but loads more slowly. */
function readCodeCache(file) {
  try {
    return readFileSync(`${file}.${process.version}.cache`);
  } catch {
    return undefined;
  }
}

function loadChunk(name) {
  if (!chunks.has(name)) {
    const filename = `${__dirname}/chunks/${PROGRAM}/${name}`;
    const script = new Script(readFileSync(filename).toString(), { filename, cachedData: readCodeCache(filename) });
    const chunk = {};
    script.runInThisContext()(chunk, load, __dirname, __filename);
    chunks.set(name, chunk.exports);
  }
  return chunks.get(name);
}

/** A proxy for a module, which loads it when a property is first read. */
function deferred(id) {
  let loaded;
  const real = () => (loaded ??= require(id));
  const describe = (_, key) => ({ ...Object.getOwnPropertyDescriptor(real(), key), configurable: true });
  return new Proxy(
    {},
    { get: (_, key) => real()[key], ownKeys: () => Reflect.ownKeys(real()), getOwnPropertyDescriptor: describe },
  );
}

function load(id) {
  if (id.startsWith('./')) return loadChunk(id.slice(2));
  return DEFERRED.test(id) ? deferred(id) : require(id);
}
load.resolve = require.resolve;

// Exiting explicitly, once no work is left, is faster than letting Node free its heap first.
process.once('beforeExit', () => process.exit());
loadChunk(`${PROGRAM}.js`);
