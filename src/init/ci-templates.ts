// The gitleaks program is MIT-licensed. Its GitHub Action is not used, since organisations need a licence key for it.
const IMAGE = 'ghcr.io/gitleaks/gitleaks:v8.30.1';
const SCAN = 'git . --redact --verbose --no-banner';
const NOTE = '# Scans every commit for secrets. To accept a finding, add its fingerprint to .gitleaksignore.';

export const GITHUB_SCAN = `${NOTE}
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
      - run: docker run --rm -v "$PWD:/repo:ro" -w /repo ${IMAGE} ${SCAN}
`;

/** `.pre` exists whatever stages a pipeline declares, but a pipeline with no other stage does not run. */
export const gitlabScan = (stage: 'test' | '.pre'): string => `${NOTE}
secret-scan:
  stage: ${stage}
  image:
    name: ${IMAGE}
    entrypoint: [""]
  inherit:
    default: false
  variables:
    GIT_DEPTH: "0"
  script:
    - gitleaks ${SCAN}
`;
