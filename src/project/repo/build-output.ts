// Tells by a path whether a tool can make the file again, so that losing it costs nothing.
import { TOOL_ARTIFACT_PATTERN } from './file-state.ts';

const folderNamed = (names: string) => new RegExp(`(^|/)(${names.trim().replace(/\s+/g, '|')})(/|$)`, 'i');

const BUILD_FOLDER = folderNamed(String.raw`dist build out target coverage htmlcov venv _build _site Pods DerivedData
  storybook-static playwright-report test-results bower_components [^/]+\.egg-info \.[^/]*cache
  \.(next|nuxt|output|svelte-kit|angular|turbo|vite|gradle|tox|nox|nyc_output|terraform|dart_tool|docusaurus|build)`);
/** Many projects keep their source under these names. */
const BUILD_FOLDER_IF_IGNORED = folderNamed('lib bin obj es esm cjs gen generated vendor deps te?mp logs? cache');
const BUILD_FILE = /\.(py[co]|o|obj|a|so|dylib|dll|exe|class|tsbuildinfo|map|log|tmp|pid|orig|rej)$/i;

export const looksLikeBuildOutput = (path: string, isIgnored = false): boolean =>
  TOOL_ARTIFACT_PATTERN.test(path) ||
  BUILD_FOLDER.test(path) ||
  BUILD_FILE.test(path) ||
  (isIgnored && BUILD_FOLDER_IF_IGNORED.test(path));
