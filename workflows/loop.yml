name: loop
description: From SPEC, PRD and ADR files to a draft pull request, unattended. Run it with `strut loop`.
version: 1
# `strut loop` fills in the rest from the `loop` section of the policy: the limits, any other models, and the
# modifiers gate_spec, gate_plan, gate_premerge, open_pr and draft.
forbid: [gh pr merge, glab mr merge]
steps:
  - id: specify
    name: Turn the source documents into an EARS spec
    agent: { name: strut-specifier, model: sonnet }
    inputs: [.pipeline/request.md, .pipeline/source/, specs/constitution.md, .pipeline/memory.md, "{spec}/spec.md"]
    allow: { write: [spec] }
    completion: { require_spec: true, require_contract: questions }
    on_verdict: { NEEDS_CLARIFICATION: halt }

  - id: lint
    name: Lint the spec
    run: spec-lint
    allow: { write: [] }
    on_fail: { goto: specify, rounds: 2 }

  - id: approve-spec
    name: A person approves the spec
    when: [gate_spec]
    allow: { write: [] }
    completion: { require_approval: [spec] }
    on_reject: specify

  - id: spec-review
    name: Score the spec, and classify its risk
    agent: { name: strut-readiness-reviewer, model: sonnet }
    inputs: ["{spec}/spec.md", .pipeline/source/, specs/constitution.md]
    allow: { write: [] }
    completion: { require_contract: readiness }
    # With `rounds: 0`, NOT_READY halts the run at once. Resuming goes back to `specify` to rewrite the spec,
    # because a second review of the same spec would give the same verdict.
    on_verdict:
      NOT_READY: { goto: specify, rounds: 0 }

  - id: explore
    name: Read the code that the change touches
    agent: { name: strut-scanner, model: haiku }
    inputs: ["{spec}/spec.md"]
    allow: { write: [] }
    completion: { require_contract: scan }

  - id: plan
    name: Write plan.md
    agent: { name: strut-planner, model: sonnet }
    inputs:
      ["{spec}/spec.md", .pipeline/explore.json, .pipeline/spec-review.json, specs/constitution.md, .pipeline/memory.md]
    allow: { write: [] }
    completion: { require_files: ["{spec}/plan.md"] }

  - id: tasks
    name: Write tasks.md
    agent: { name: strut-planner, model: sonnet }
    inputs: ["{spec}/spec.md", "{spec}/plan.md"]
    allow: { write: [] }
    run: spec-lint
    completion: { require_files: ["{spec}/tasks.md"] }

  - id: approve-plan
    name: A person approves the plan and its tasks
    when: [gate_plan]
    allow: { write: [] }
    completion: { require_approval: ["{spec}/plan.md", "{spec}/tasks.md"] }
    on_reject: plan

  - id: branch
    name: Name the branch of a refactoring as one
    run: branch
    allow: { write: [] }

  - id: implement
    for_each:
      from: "{spec}/tasks.md"
      steps:
        - id: tests
          name: Write tests, and see them fail
          unless: [docs_task, tests_task, refactor_task]
          agent: { name: strut-test-writer, model: sonnet }
          inputs: ["{spec}/", .pipeline/explore.json, .pipeline/memory.md]
          allow: { write: [test, other] }
          run: checks
          completion: { require_changed: [test], require_failing: true }

        - id: add-tests
          name: Write tests of what the code already does
          when: [tests_task]
          agent: { name: strut-test-writer, model: sonnet }
          inputs: ["{spec}/", .pipeline/explore.json, .pipeline/memory.md]
          allow: { write: [test, other] }
          run: checks
          completion: { require_changed: [test], require_checks: [test], require_proof: true }

        # The tests are not frozen here, because they have to follow a rename or a move.
        - id: refactor
          name: Restructure the code, and keep what it does
          description: Run `strut verify test` before your first edit.
          when: [refactor_task]
          agent: { name: strut-implementer, model: sonnet }
          inputs: ["{spec}/", .pipeline/explore.json, .pipeline/memory.md]
          allow: { write: [source, test, docs, other] }
          run: checks
          completion: { require_checks: [build, test], require_proof: true }

        - id: code
          name: Make the change, with the tests frozen
          unless: [tests_task, refactor_task]
          agent: { name: strut-implementer, model: sonnet }
          inputs: ["{spec}/", .pipeline/explore.json, .pipeline/memory.md]
          allow: { write: [source, docs, other] }
          run: checks
          # The build runs before the review, so that the review includes any files that it generates.
          completion: { require_checks: [build, test], require_proof: true }

        - id: commit
          name: Commit the task
          gate: { require_checks: [test] }
          run: commit
          allow: { write: ["{spec}/tasks.md"] }

  - id: fix
    name: Fix what the review, the checks or the person found
    when: [fixing]
    agent: { name: strut-implementer, model: sonnet }
    inputs: ["{spec}/", .pipeline/review.*.json]
    allow: { write: [source, test, docs, other] }
    run: checks
    completion: { require_proof: true }

  - id: review
    name: Review and audit the diff
    agent:
      - { name: strut-criteria-reviewer, model: sonnet }
      - { name: strut-security-reviewer, model: opus }
    inputs: [.pipeline/diff.patch, .pipeline/proof.md, "{spec}/"]
    allow: { write: [] }
    completion: { require_contract: review }
    # `rounds` is deliberately out of reach: the policy's `loop.max_iterations` limits the review and fix cycle.
    on_verdict:
      FAIL: &fix { goto: fix, rounds: 1000, sets: fixing }

  - id: verify
    name: Run every check, and trace each requirement to a test
    run: [checks, trace]
    allow: { write: [] }
    completion: { require_checks: &verbs [fmt, lint, typecheck, test, build, securityscan], require_proof: true }
    on_fail: *fix

  - id: sign-off
    name: A person signs the change off
    when: [gate_premerge]
    allow: { write: [] }
    completion: { require_approval: [.pipeline/diff.patch] }
    on_reject: fix

  - id: wrap-up
    name: Commit the fixes
    gate: &proven { require_review: true, require_checks: *verbs, require_proof: true }
    run: commit
    allow: { write: [] }

  - id: pr
    name: Open the pull request
    when: [open_pr]
    gate: *proven
    run: open-pr
    allow: { write: [] }
    commands: [git push, gh pr create, glab mr create]
