name: cli-tool
description: A command-line tool, designed by writing its --help text first.
version: 1
steps:
  - id: spec
    name: Say what it is for
    description: Write who runs the tool, on what input, and what they get.
    allow:
      write: [spec]
    completion:
      require_spec: true

  - id: interface
    name: Design the command line
    description: Write the --help text, the exit codes, what goes to stdout and stderr, and three example calls.
    gate:
      require_step: spec
    allow:
      write: [spec]
    completion:
      require_files: ["{spec}/usage.md"]

  - id: tests
    name: Write failing tests
    description: Run the tool as a process. Cover each example, bad usage, empty input and a missing file.
    gate:
      require_step: interface
    allow:
      write: [spec, test, other, TODO.md]
    completion:
      require_changed: [test]
      require_failing: true

  - id: code
    name: Write the tool
    description: Keep argument parsing apart from the logic. A user's mistake gets a message, not a stack trace.
    gate:
      require_step: tests
    allow:
      # Tests and their configuration are frozen here. To fix one: `strut-workflow back tests --reason …`.
      # Docs may change, because a build can generate them from the source.
      write: [spec, source, docs, other, TODO.md]
    completion:
      require_changed: [source]
      require_checks: [lint, typecheck, test, build]
      require_proof: true

  - id: docs
    name: Prepare the release
    description: Put installation and usage in the README, and what is new in the changelog.
    gate:
      require_step: code
    allow:
      write: [spec, docs, source, other]
    completion:
      require_changed: [README.md, CHANGELOG.md]
      require_checks: [lint, typecheck, test, build]
      require_proof: true
