name: api-wrapper
description: A client for someone else's API, tested against recorded responses.
version: 1
steps:
  - id: spec
    name: Choose what to wrap
    description: Name the endpoints that callers need, and what each call returns or throws.
    allow:
      write: [spec]
    completion:
      require_spec: true

  - id: contract
    name: Study the API
    description: >-
      From the provider's own reference, write down authentication, pagination, rate limits, error bodies,
      and which calls are safe to retry.
    gate:
      require_step: spec
    allow:
      write: [spec]
    completion:
      require_files: ["{spec}/api.md"]

  - id: fixtures
    name: Record responses
    description: Save a success, an error and a rate-limit response, with tokens and personal data taken out.
    gate:
      require_step: contract
    allow:
      write: [spec, test, other]
    completion:
      require_changed: ["**/{fixtures,__fixtures__,testdata,cassettes}/**"]

  - id: tests
    name: Write failing tests
    description: Test against the recorded responses, never the network. Cover timeouts, retries and the last page.
    gate:
      require_step: fixtures
    allow:
      write: [spec, test, other]
    completion:
      require_changed: [test, "!**/{fixtures,__fixtures__,testdata,cassettes}/**"]
      require_failing: true

  - id: client
    name: Write the client
    description: Take credentials from the caller or the environment, and keep them out of errors and logs.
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
    name: Show how to use it
    description: Give one working example, the credentials that it needs, and the errors to expect.
    gate:
      require_step: client
    allow:
      write: [spec, docs, source, other]
    completion:
      require_changed: [docs, "!TODO.md"]
      require_checks: [lint, typecheck, test, build]
      require_proof: true
