// Loaded on demand, as reading Markdown takes a heavy library.
export { lintSpec } from './lint.ts';
export { renderLint, renderTrace } from './render.ts';
export { findSpecDocument } from './spec-files.ts';
export { traceSpec } from './trace.ts';
