name: feature
description: A change, from spec to plan, tasks, tests, code and docs.
version: 1
steps:
  - id: spec
    name: Say what is wanted
    description: On a branch named after the change, write the problem, the requirements and the acceptance criteria.
    allow:
      write: [spec]
    completion:
      require_spec: true

  - id: plan
    name: Say how to build it
    description: Read the code that the change touches. Write the approach, the files that change, and the risks.
    gate:
      require_step: spec
    allow:
      write: [spec]
    completion:
      # Kiro and OpenSpec call the plan design.md.
      require_files: ["{spec}/{plan,design}.md"]

  - id: tasks
    name: Split it into tasks
    description: List small tasks as checkboxes, such as "- [ ] T001 Sum the cart", in the order to do them.
    gate:
      require_step: plan
    allow:
      write: [spec, TODO.md]
    completion:
      require_files: ["{spec}/tasks.md"]

  - id: tests
    name: Write failing tests
    description: Write a test for each acceptance criterion, and see it fail for the right reason with `strut verify test`.
    gate:
      require_step: tasks
    allow:
      # The file class "other" covers package manifests and the test runner's configuration.
      write: [spec, test, other, TODO.md]
    completion:
      require_changed: [test]
      require_failing: true

  - id: code
    name: Make the tests pass
    description: Work through the tasks, and tick each one off when its tests pass.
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
    name: Document it
    description: Bring the README, the docs or the changelog in line with what the code now does.
    gate:
      require_step: code
    allow:
      write: [spec, docs, source, other]
    completion:
      require_changed: [docs, "!TODO.md"]
      require_checks: [lint, typecheck, test, build]
      require_proof: true
