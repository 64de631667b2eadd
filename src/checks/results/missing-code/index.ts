// Tells a test that asks for code which the project lacks from one that is just broken.
import { extname } from 'node:path';
import { inGo } from './go.ts';
import { inJava } from './java.ts';
import { inJavaScript } from './javascript.ts';
import { inPython } from './python.ts';
import { inRuby } from './ruby.ts';
import { inRust } from './rust.ts';

type Check = (errors: string, file: string, root: string) => boolean;

const BY_EXTENSION: Record<string, Check> = {
  '.go': inGo,
  '.java': inJava,
  '.kt': inJava,
  '.py': inPython,
  '.rb': inRuby,
  '.rs': inRust,
};

/** Whether the errors that kept `file` from loading would go away if the project had more code. Paths are absolute. */
export const asksForMissingCode: Check = (errors, file, root) =>
  (BY_EXTENSION[extname(file)] ?? inJavaScript)(errors, file, root);
