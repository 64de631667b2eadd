name: project-onboarding
description: From an empty folder to git, CI and a first spec.
version: 1
steps:
  - id: purpose
    name: Say what the project is
    description: Write what it does and for whom. List build output, dependencies and .env in .gitignore.
    allow:
      write: [docs, other]
    completion:
      require_files: [README.md, .gitignore]

  - id: repository
    name: Put it under git
    description: Create the repository, and commit what is there.
    gate:
      require_step: purpose
    allow:
      write: [docs, other]
    completion:
      require_git: true

  - id: ci
    name: Set up CI
    description: Add the package manifest, and a CI pipeline that runs the linter, the tests and a secret scan on every push.
    gate:
      require_step: repository
    allow:
      write: [docs, other]
    completion:
      require_files: ["{.github/workflows/ci.yml,.github/workflows/*.{yml,yaml},.gitlab-ci.yml,.circleci/config.yml}"]

  - id: spec
    name: Write the first spec
    description: Specify the smallest useful change, on its own branch. Then build it with the feature workflow.
    gate:
      require_step: ci
    allow:
      write: [spec, docs, other]
    completion:
      require_spec: true
