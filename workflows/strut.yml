name: strut
description: A change, from one sentence to a pull request. Run it with /run-strut.
version: 1
forbid: [gh pr merge, glab mr merge]
steps:
  # Phase 1: read the existing code, and classify the change.
  - id: scan
    name: Read the code that the change touches
    description: If the change is small and has no risk signal, and the modifier `full` is off, write its spec too.
    agent: { name: strut-scanner, model: sonnet }
    inputs: [.pipeline/request.md, "{spec}/"]
    allow: { write: [spec] }
    run: spec-lint
    completion: { require_contract: scan }

  - id: classification
    name: Choose the path from the scan
    run: classify
    allow: { write: [] }
    completion: { require_contract: classification }
    sets: all

  # Phase 2: specify, build and review the change. On the short path, `drafted` skips the steps that write the spec, and
  # `short` skips what a small change can do without. `short` goes off if the real diff is large or touches a trust path.
  - id: intent
    name: Work out what is wanted
    unless: [drafted]
    agent: { name: strut-intent, model: sonnet }
    inputs:
      - .pipeline/request.md
      - .pipeline/scan.json
      - .pipeline/classification.json
      - docs/user-context/
      - docs/system-map.md
      - .pipeline/must-never.md
    allow: { write: [] }
    completion: { require_contract: intent }

  - id: spec
    name: Write the spec and its tasks
    unless: [drafted]
    agent: { name: strut-spec-writer, model: sonnet }
    inputs:
      - .pipeline/intent.json
      - .pipeline/scan.json
      - .pipeline/classification.json
      - .pipeline/must-never.md
      - .pipeline/spec-review.*.json
    allow: { write: [spec] }
    run: spec-lint
    completion: { require_spec: true }

  - id: spec-review
    name: Review the spec
    unless: [drafted]
    agent:
      - { name: strut-spec-reviewer, model: sonnet }
      - { name: strut-adversary, model: opus, when: [trust, decompose] }
    inputs: ["{spec}/", .pipeline/intent.json, .pipeline/scan.json, .pipeline/must-never.md]
    allow: { write: [] }
    completion: { require_contract: review }
    on_verdict:
      FAIL: { goto: spec, rounds: 4 }

  - id: approve-spec
    name: Approval of the spec
    allow: { write: [] }
    completion: { require_approval: ["{spec}/"] }
    on_reject: spec

  - id: branch
    name: Start the branch
    run: branch
    allow: { write: [] }

  - id: tasks
    for_each:
      from: "{spec}/tasks.md"
      max: 5
      steps:
        - id: tests
          name: Write tests, and see them fail
          unless: [docs_task, tests_task, refactor_task]
          agent: { name: strut-test-writer, model: sonnet }
          inputs: ["{spec}/", .pipeline/scan.json, .pipeline/must-never.md]
          allow: { write: [test, other] }
          run: checks
          completion: { require_changed: [test], require_failing: true }

        - id: add-tests
          name: Write tests of what the code already does
          when: [tests_task]
          agent: { name: strut-test-writer, model: sonnet }
          inputs: ["{spec}/", .pipeline/scan.json, .pipeline/must-never.md, .pipeline/review.*.json]
          allow: { write: [test, other] }
          run: checks
          completion: { require_changed: [test], require_checks: [test], require_proof: true }

        # The tests are not frozen here, because they have to follow a rename or a move.
        - id: refactor
          name: Restructure the code, and keep what it does
          description: Run `strut verify test` before your first edit.
          when: [refactor_task]
          agent: { name: strut-implementer, model: sonnet }
          inputs: ["{spec}/", .pipeline/scan.json, .pipeline/must-never.md, .pipeline/review.*.json]
          allow: { write: [source, test, docs, other] }
          run: checks
          completion: { require_checks: [build, test], require_proof: true }

        - id: code
          name: Make the change, with the tests frozen
          unless: [tests_task, refactor_task]
          agent: { name: strut-implementer, model: sonnet }
          inputs: ["{spec}/", .pipeline/scan.json, .pipeline/must-never.md, .pipeline/review.*.json]
          allow: { write: [source, docs, other] }
          run: checks
          # The build runs before the review, so that the review includes any files that it generates.
          completion: { require_checks: [build, test], require_proof: true }

        - id: review
          name: Review the diff
          agent: &reviewers
            - { name: strut-scope-reviewer, model: sonnet, unless: [short] }
            - { name: strut-criteria-reviewer, model: sonnet }
            - { name: strut-security-reviewer, model: opus, when: [trust] }
          inputs: [.pipeline/diff.patch, .pipeline/proof.md, "{spec}/", .pipeline/must-never.md]
          allow: { write: [] }
          completion: { require_contract: review }
          on_verdict:
            FAIL: { goto: code, rounds: 3 }

        - id: commit
          name: Commit the task
          gate: { require_review: true, require_checks: [test] }
          run: commit
          allow: { write: ["{spec}/tasks.md"] }
          commands: [git commit]

        - id: first-task
          name: Approval of the first task
          when: [decompose, first_task]
          allow: { write: [] }
          completion: { require_approval: [.pipeline/diff.patch] }
          on_reject: tests

  - id: clean-up
    name: Fix what the checks or the person found
    when: [cleaning]
    agent: { name: strut-implementer, model: sonnet }
    inputs: ["{spec}/", .pipeline/must-never.md, .pipeline/clean-up-review.*.json]
    allow: { write: [source, test, docs, other] }
    run: checks
    completion: { require_proof: true }

  - id: clean-up-review
    name: Review the clean-up
    when: [cleaning]
    agent: *reviewers
    inputs: [.pipeline/diff.patch, .pipeline/proof.md, "{spec}/", .pipeline/must-never.md]
    allow: { write: [] }
    completion: { require_contract: review }
    on_verdict:
      FAIL: { goto: clean-up, rounds: 3 }

  - id: build
    name: Run every check, and trace each requirement to a test
    run: [checks, trace]
    allow: { write: [] }
    completion: { require_checks: &verbs [fmt, lint, typecheck, test, build, securityscan], require_proof: true }
    on_fail: { goto: clean-up, rounds: 3, sets: cleaning }

  - id: data-flow
    name: Describe how data moves through the change
    when: [trust]
    agent: { name: strut-data-flow, model: sonnet }
    inputs: [.pipeline/diff.patch, "{spec}/"]
    allow: { write: [] }
    completion: { require_contract: data-flow }

  - id: pr
    name: Open the pull request
    gate: { require_review: true, require_checks: *verbs, require_proof: true }
    run: [commit, open-pr]
    allow: { write: [] }
    commands: [gh pr create, glab mr create]

  - id: pr-review
    name: Approval of the pull request
    description: To ask for changes, type `strut reject --reason …`. Add `--to spec` if the spec must change.
    unless: [short]
    allow: { write: [] }
    completion: { require_approval: [.pipeline/diff.patch] }
    on_reject: clean-up

  # Phase 3: update the project's reference documents (its "truth"): the decision log, the system map and the rules.
  - id: truth
    name: Propose decisions, system-map edits and rules
    unless: [short]
    agent: { name: strut-truth-keeper, model: sonnet }
    inputs: [.pipeline/scan.json, .pipeline/classification.json, .pipeline/diff.patch, "{spec}/", docs/system-map.md]
    allow: { write: [] }
    completion: { require_contract: truth }
    sets: [proposals]

  - id: accept-truth
    name: Approval of the proposals
    when: [proposals]
    allow: { write: [] }
    completion: { require_approval: [.pipeline/truth.json] }
    on_reject: truth

  - id: record-truth
    name: Add the accepted proposals to the pull request
    when: [proposals]
    gate: { require_review: true }
    run: [apply-truth, checks, commit, open-pr]
    allow: { write: [docs] }
    # The documents are part of the code hash, so the pull request is proved again with them.
    completion: { require_checks: *verbs, require_proof: true }
