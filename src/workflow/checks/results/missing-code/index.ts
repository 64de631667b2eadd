// Decides why a test file did not load: it uses project code that is not written yet, or it is simply broken.
import { extname } from 'node:path';
import { isMissingGoCode } from './go.ts';
import { isMissingJavaCode } from './java.ts';
import { isMissingJavaScriptCode } from './javascript.ts';
import { isMissingPythonCode } from './python.ts';
import { isMissingRubyCode } from './ruby.ts';
import { isMissingRustCode } from './rust.ts';

type Check = (errors: string, file: string, root: string) => boolean;

const BY_EXTENSION: Record<string, Check> = {
  '.go': isMissingGoCode,
  '.java': isMissingJavaCode,
  '.kt': isMissingJavaCode,
  '.py': isMissingPythonCode,
  '.rb': isMissingRubyCode,
  '.rs': isMissingRustCode,
};

/** Whether the errors that kept `file` from loading would go away if the project had more code. Paths are absolute. */
export const isMissingCodeError: Check = (errors, file, root) =>
  (BY_EXTENSION[extname(file)] ?? isMissingJavaScriptCode)(errors, file, root);
