import type { Stack, StackRule } from '../../../project/policy/checks-schema.ts';

/** Makes rules for Maven goals or Gradle tasks. A rule with a `plugin` applies only if the build file mentions it. */
const goals =
  (flags: string, buildFiles: string) =>
  (goal: string, plugin?: string): StackRule => ({
    run: `{runner} ${flags} ${goal}`,
    probe: '{runner} --version',
    when: plugin ? { [buildFiles]: plugin } : undefined,
  });

const mvn = goals('-B', 'pom.xml');

export const mavenStack: Stack = {
  manifests: ['pom.xml'],
  workspace: { 'pom.xml': '<modules>' },
  runners: [{ run: '{up}/mvnw', when: { mvnw: true } }, { run: 'mvn' }],
  checks: {
    fmt: [mvn('spotless:check', 'spotless-maven-plugin')],
    lint: [mvn('checkstyle:check', 'maven-checkstyle-plugin')],
    test: [mvn('--fail-at-end test')],
    build: [mvn('-DskipTests package')],
    securityscan: [mvn('dependency-check:check', 'dependency-check-maven')],
    e2e: [mvn('verify', 'maven-failsafe-plugin')],
  },
};

const task = goals('--no-daemon --console=plain', 'build.gradle{,.kts}');

export const gradleStack: Stack = {
  manifests: ['{build,settings}.gradle{,.kts}'],
  workspace: { 'settings.gradle{,.kts}': true },
  runners: [{ run: '{up}/gradlew', when: { gradlew: true } }, { run: 'gradle' }],
  checks: {
    fmt: [task('spotlessCheck', 'spotless')],
    lint: [task('checkstyleMain', 'checkstyle'), task('detekt', 'detekt')],
    test: [task('--continue test')],
    build: [task('assemble')],
    securityscan: [task('dependencyCheckAnalyze', 'dependencycheck')],
    e2e: [task('e2eTest', 'e2eTest')],
  },
};
