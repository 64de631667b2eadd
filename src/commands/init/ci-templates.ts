// `strut init` recognises its own earlier file by its exact content.
const VERSION = '11.7.1';
const RULES = '@secretlint/secretlint-rule-preset-recommend';
const HEADER = `# Scans every line that any commit added for secrets, with secretlint. It needs no key or account.
# To accept a finding, give its rule an "allows" option: https://github.com/secretlint/secretlint#configuration`;

/** The lines that each commit added go in a file named after that commit, so that a finding names its commit. */
const SCAN = [
  'work="$(mktemp -d)"',
  `git log --patch --unified=0 --format='@commit %h%n%B' > "$work/log"`,
  'cd "$work"',
  'mkdir commits',
  `awk '/^@commit / { close(file); file = "commits/" $2 ".txt" } !/^-/ { sub(/^\\+/, ""); print > file }' log`,
  `echo '{ "rules": [{ "id": "${RULES}" }] }' > .secretlintrc.json`,
  `npm install --prefix . --silent --ignore-scripts secretlint@${VERSION} ${RULES}@${VERSION}`,
  `npx secretlint --maskSecrets 'commits/*.txt'`,
];

const script = (indent: number) => SCAN.map((line) => ' '.repeat(indent) + line).join('\n');

export const GITHUB_SCAN = `${HEADER}
name: secret-scan
on: [push, pull_request]
permissions:
  contents: read
jobs:
  secret-scan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: |
${script(10)}
`;

/** Stage `.pre` fits any existing pipeline. A new one needs `test`, as GitLab skips a pipeline with only `.pre` jobs. */
export const gitlabScan = (stage: 'test' | '.pre'): string => `${HEADER}
secret-scan:
  stage: ${stage}
  image: node:22
  inherit:
    default: false
  variables:
    GIT_DEPTH: "0"
  script:
    - |
${script(6)}
`;
