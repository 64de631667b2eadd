/** What the kit needs to know of a language and its build tool, to write permissions and a .gitignore. */
export interface StackKit {
  /** Names of the files that declare dependencies. */
  manifests: string[];
  /** Prefixes of the commands that publish a package. */
  publish: string[];
  ignore: string[];
}

/** The keys are those of `STACKS`, which detects each stack and its checks. */
export const STACK_KITS: Record<string, StackKit> = {
  node: {
    manifests: ['package.json'],
    publish: ['npm publish', 'pnpm publish', 'yarn publish', 'yarn npm publish', 'bun publish'],
    ignore: ['node_modules/', 'dist/', 'coverage/', '*.tsbuildinfo'],
  },
  python: {
    manifests: ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements*.txt', 'Pipfile'],
    publish: ['twine upload', 'python3 -m twine upload', 'uv publish', 'poetry publish', 'pdm publish'],
    ignore: ['__pycache__/', '.venv/', 'venv/', '*.egg-info/', 'dist/', '.pytest_cache/', '.mypy_cache/', '.coverage'],
  },
  go: { manifests: ['go.mod'], publish: ['goreleaser'], ignore: ['*.exe', '*.test', 'coverage.out'] },
  rust: { manifests: ['Cargo.toml'], publish: ['cargo publish'], ignore: ['target/'] },
  maven: { manifests: ['pom.xml'], publish: ['mvn deploy', './mvnw deploy'], ignore: ['target/'] },
  gradle: {
    manifests: ['*.gradle', '*.gradle.kts'],
    publish: ['gradle publish', './gradlew publish'],
    ignore: ['.gradle/', 'build/'],
  },
  dotnet: { manifests: ['*.csproj', '*.fsproj', '*.vbproj'], publish: ['dotnet nuget push'], ignore: ['bin/', 'obj/'] },
  ruby: { manifests: ['Gemfile', '*.gemspec'], publish: ['gem push'], ignore: ['.bundle/', 'coverage/', '*.gem'] },
};
