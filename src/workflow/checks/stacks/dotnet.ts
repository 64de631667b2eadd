import type { Stack, StackRule } from '../../../project/policy/checks-schema.ts';

const sdk = (args: string, when?: StackRule['when']): StackRule[] => [
  { run: `dotnet ${args}`, probe: 'dotnet --version', when },
];

export const dotnetStack: Stack = {
  manifests: ['*.{sln,slnx,csproj,fsproj,vbproj}'],
  workspace: { '*.sln{,x}': true },
  checks: {
    fmt: sdk('format whitespace --folder --verify-no-changes --exclude "**/obj" "**/bin"', { '**/*.{cs,vb}': true }),
    // On a project that holds no tests, `dotnet test` does nothing and reports success.
    test: sdk('test', { '**/*.{cs,fs,vb}proj': 'Test\\.Sdk|MSTest|xunit|NUnit|TUnit|<IsTestProject>\\s*true' }),
    build: sdk('build'),
  },
  format: [{ run: 'dotnet format whitespace --folder --include {file}', files: ['*.{cs,vb}'] }],
};
