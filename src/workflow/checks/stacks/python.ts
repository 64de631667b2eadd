import type { FileCondition, Stack, StackRule } from '../../../project/policy/checks-schema.ts';

/** True if the project's settings or requirements mention the tool, or if one of its `configFiles` exists. */
const uses = (tool: string, configFiles?: string): FileCondition => ({
  '{pyproject.toml,setup.cfg,tox.ini,Pipfile,*requirements*.txt}': String.raw`(^|["'.:\[])${tool}(?![\w-])`,
  ...(configFiles && { [configFiles]: true }),
});

const program = (tool: string, args: string, when: FileCondition): StackRule => ({
  run: `{runner} ${tool} ${args}`,
  probe: `{runner} ${tool} --version`,
  when,
});

const RUFF = uses('ruff', '{,.}ruff.toml');
const BLACK = uses('black');
/** mypy's settings list the files to check. A path on its command line would override that list. */
const MYPY_NAMES_FILES: FileCondition = {
  '{pyproject.toml,setup.cfg,mypy.ini,.mypy.ini}': String.raw`^\[(tool\.)?mypy\][^\n]*\n((?!\[)[^\n]*\n)*?\s*(files|packages|modules)\s*[=:]`,
};
const pytest = (when: FileCondition) => program('python3 -m pytest', '', when);

export const pythonStack: Stack = {
  manifests: ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements*.txt', 'Pipfile', 'pytest.ini', 'tox.ini'],
  runners: [
    { run: 'uv run', when: { 'uv.lock': true } },
    { run: 'poetry run', when: { 'poetry.lock': true } },
    { run: 'pdm run', when: { 'pdm.lock': true } },
    { run: 'pipenv run', when: { 'Pipfile.lock': true } },
  ],
  checks: {
    fmt: [program('black', '--check .', BLACK), program('ruff', 'format --check .', RUFF)],
    lint: [program('ruff', 'check --no-fix .', RUFF), program('flake8', '', uses('flake8', '.flake8'))],
    typecheck: [
      program('mypy', '', MYPY_NAMES_FILES),
      program('mypy', '.', uses('mypy', '{,.}mypy.ini')),
      program('pyright', '', uses('pyright', 'pyrightconfig.json')),
    ],
    test: [
      pytest(uses('pytest-django')),
      {
        run: '{runner} python3 manage.py test',
        probe: '{runner} python3 -m django version',
        when: { 'manage.py': 'django' },
      },
      // pytest also runs unittest's tests, whereas unittest would skip pytest's and report success.
      pytest({ '**/{test_*,*_test}.py': true, '{pytest.ini,pyproject.toml,setup.cfg,tox.ini}': 'python_files' }),
    ],
    securityscan: [
      program('bandit', '-r . -x ./.venv,./venv,./tests', uses('bandit', '.bandit')),
      program('pip-audit', '', uses('pip-audit')),
    ],
  },
  format: [
    { ...program('black', '-q {file}', BLACK), files: ['*.py', '*.pyi'] },
    { ...program('ruff', 'format --force-exclude {file}', RUFF), files: ['*.py', '*.pyi'] },
  ],
};
