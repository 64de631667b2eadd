const PACKAGE = '^(?:(?:packages|apps|crates)/[^/]+/)?';
const SCRIPTS = new RegExp(`${PACKAGE}_?scripts/`, 'i');
const OTHERS = [
  new RegExp(`${PACKAGE}_?(?:bench(?:es|marks?)?|examples?|samples?|demos?|ci)/`, 'i'),
  // An editor's or a CI service's own files, Homebrew's formulae, and completions for shells.
  /^\.[^/]+$|^\.(?:github|gitlab|circleci|ci)\/|(?:^|\/)(?:Formula|brew)\/[^/]+\.rb$|(?:^|\/)complet(?:e|ions?)\/[^/]+\.(?:zsh|bash|fish)$/,
];

/** Code that shows, measures, checks or releases the product, and that no test is expected to hold. */
export const isSupportingCode = (path: string): boolean => isScript(path) || OTHERS.some((rule) => rule.test(path));

/** The folder for scripts is also where a throw-away one tends to be left. */
export const isScript = (path: string): boolean => SCRIPTS.test(path);
