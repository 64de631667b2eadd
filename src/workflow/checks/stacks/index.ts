import type { Stack } from '../../../project/policy/checks-schema.ts';
import { dotnetStack } from './dotnet.ts';
import { goStack } from './go.ts';
import { gradleStack, mavenStack } from './jvm.ts';
import { nodeStack } from './node.ts';
import { pythonStack } from './python.ts';
import { rubyStack } from './ruby.ts';
import { rustStack } from './rust.ts';

/** The built-in rules for each kind of project and its check commands. A policy's `stacks` can add or replace one. */
export const STACKS: Record<string, Stack> = {
  node: nodeStack,
  python: pythonStack,
  go: goStack,
  rust: rustStack,
  maven: mavenStack,
  gradle: gradleStack,
  dotnet: dotnetStack,
  ruby: rubyStack,
};

/** Where a project's installed dependencies keep their programs. */
export const DEPENDENCY_BIN_DIRS = ['.venv/bin', 'venv/bin', 'node_modules/.bin'];

/** Files that tools generate. They are ignored in a folder outside git, which may have no .gitignore. */
export const TOOL_ARTIFACTS = ['node_modules', '.venv', 'venv', '__pycache__', 'target', 'obj', '.gradle', '.DS_Store'];
