name: k8s-service
description: A service for Kubernetes, with its image, manifests and runbook.
version: 1
steps:
  - id: spec
    name: Specify the service
    description: Describe its interface, its dependencies, its configuration, and when it counts as healthy.
    allow:
      write: [spec]
    completion:
      require_spec: true

  - id: tests
    name: Write failing tests
    description: Cover the interface, the health and readiness endpoints, and shutdown on SIGTERM.
    gate:
      require_step: spec
    allow:
      write: [spec, test, other, TODO.md]
    completion:
      require_changed: [test]
      require_failing: true

  - id: service
    name: Write the service
    description: Read configuration from the environment, and log to standard output.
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

  - id: image
    name: Package it
    description: Pin the base image, run as a user other than root, and keep secrets and .git out of the build context.
    gate:
      require_step: service
    allow:
      write: [spec, docs, source, other]
    completion:
      require_files: ["{Dockerfile,Containerfile}", "{.dockerignore,.containerignore}"]

  - id: manifests
    name: Describe the deployment
    description: Give the Deployment probes, resource requests and limits. Refer to secrets; never inline them.
    gate:
      require_step: image
    allow:
      write: [spec, docs, source, other]
    completion:
      require_changed: ["{k8s,deploy,charts,helm,manifests}/**/*.{yaml,yml}"]

  - id: runbook
    name: Write the runbook
    description: Say how to deploy, how to roll back, and what to check first when an alert fires.
    gate:
      require_step: manifests
    allow:
      write: [spec, docs, source, other]
    completion:
      require_changed: [docs/runbook.md]
      require_checks: [lint, typecheck, test, build]
      require_proof: true
