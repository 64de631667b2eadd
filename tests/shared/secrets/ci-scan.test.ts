import { expect, test } from 'vitest';
import { findCiScan } from '../../../src/shared/secrets/ci-scan.ts';

const find = (files: Record<string, string>) => findCiScan({ paths: Object.keys(files), read: (path) => files[path] });
const github = (step: string, on = 'push') => ({
  '.github/workflows/ci.yml': `on: ${on}\njobs:\n  gitleaks:\n    steps:\n      - ${step}\n`,
});

test.each([
  github('uses: trufflesecurity/trufflehog@main'),
  github('run: strut ci --base origin/main'),
  github('run: npx --yes strut@1 ci --base origin/main'),
  github('uses: GitGuardian/ggshield-action@v1'),
  github('run: npm ci && npx secretlint "**/*"'),
  github('run: |\n          pip install detect-secrets\n          git ls-files | xargs detect-secrets-hook'),
  github('run: docker run -v $PWD:/r zricethezav/gitleaks:latest detect'),
  { ...github('run: npm run secrets'), 'package.json': '{"scripts": {"secrets": "secretlint ."}}' },
  { ...github('run: make scan'), Makefile: 'scan:\n\t@gitleaks git\n' },
  { ...github('run: bash ci/scan.sh'), 'ci/scan.sh': './bin/gitleaks git\n' },
  { ...github('uses: ./.github/actions/a'), '.github/actions/a/action.yml': 'runs: {steps: [{run: gitleaks git}]}' },
  {
    ...github('run: pre-commit run -a'),
    '.pre-commit-config.yaml': 'repos: [{repo: "https://github.com/gitleaks/gitleaks"}]',
  },
  { '.gitlab-ci.yml': '\ufeffinclude:\r\n  - template: Jobs/Secret-Detection.gitlab-ci.yml\r\n' },
  {
    '.gitlab-ci.yml': 'include: [{local: /ci/a.yml}]',
    'ci/a.yml': 'a: {script: [!reference [.b, script], gitleaks git]}',
  },
  { '.circleci/config.yml': 'orbs: {gg: gitguardian/ggshield@1}' },
  { 'azure-pipelines.yml': 'steps: [{task: Gitleaks@3}]' },
  { 'bitbucket-pipelines.yml': 'pipelines: {default: [{step: {script: [{pipe: "atlassian/git-secrets-scan:3"}]}}]}' },
  { Jenkinsfile: "stage('a') { steps { sh '''\n  trufflehog git file://.\n''' } }" },
])('%j runs a scan', async (files) => expect(await find(files)).toEqual(Object.keys(files)));

test.each([
  github('name: gitleaks\n        run: npm test # gitleaks git'),
  github('run: |\n          # gitleaks git\n          echo "todo; gitleaks git"'),
  github('run: brew install gitleaks && gitleaks version'),
  github('run: cat .gitleaks.toml'),
  github('run: gitleaks git\n        if: false'),
  github('run: gitleaks git', 'workflow_dispatch'),
  github('run: gitleaks git\n   broken: ['),
  { ...github('run: npm test'), 'package.json': '{"scripts": {"test": "npm test", "secrets": "secretlint ."}}' },
  { ...github('run: ./gitleaks.sh'), 'gitleaks.sh': 'exit 0\n' },
  { '.github/workflows/gitleaks.yml': '' },
  { 'docs/ci.yml': 'run: gitleaks git' },
  { '.gitlab-ci.yml': 'a: {script: [make]}', '.gitlab/scan.yml': 'b: {script: [gitleaks git]}' },
  { Jenkinsfile: "stage('gitleaks') {\n// sh 'gitleaks git'\n}" },
])('%j runs none', async (files) => expect(await find(files)).toBeUndefined());
