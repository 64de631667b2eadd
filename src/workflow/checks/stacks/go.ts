import type { Stack } from '../../../project/policy/checks-schema.ts';

export const goStack: Stack = {
  manifests: ['go.mod'],
  checks: {
    // `gofmt -l` exits with 0 even if it lists unformatted files.
    fmt: `gofmt -l . | awk '!/^vendor\\// { print; found = 1 } END { exit found }'`,
    lint: [{ run: 'golangci-lint run', when: { '.golangci.*': true } }, { run: 'go vet ./...' }],
    test: 'go test ./...',
    // Without -o, a lone main package leaves its binary in the project.
    build: 'go build -o /dev/null ./...',
    securityscan: [{ run: 'go tool govulncheck ./...', when: { 'go.mod': 'golang.org/x/vuln/cmd/govulncheck' } }],
  },
  format: [{ run: 'gofmt -w {file}', files: ['*.go'] }],
};
