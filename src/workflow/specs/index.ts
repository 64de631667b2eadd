// One entry point to import on demand, as the Markdown library is slow to load.
export { lintSpec } from './lint.ts';
export { renderLint, renderTrace } from './render.ts';
export { findSpecDocument } from './spec-files.ts';
export { traceSpec } from './trace.ts';
