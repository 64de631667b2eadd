"""Writes pytest's results for strut, in the format of report-format.ts.

pytest finds this through the entry point beside it. PYTEST_PLUGINS would fail the run wherever a tool drops
PYTHONPATH, and --junitxml would replace the project's own report.
"""

import json
import os
import re
import sys
import time

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))
SHARED_DIR = os.path.dirname(HERE)
INTERRUPTED = 2
NO_TESTS = 5


def read_shared(name):
    with open(os.path.join(SHARED_DIR, name), encoding="utf-8") as file:
        return json.load(file)


def remove_env_additions():
    """Takes strut out of the environment, so that a runner which the tests start reports nothing."""
    for name, added in read_shared("additions.json").items():
        item, separator = added["item"], added["separator"]
        if item in os.environ.get(name, ""):
            rest = os.environ.pop(name).replace(item + separator, "").replace(separator + item, "")
            if rest and rest != item:
                os.environ[name] = rest
    sys.path[:] = [path for path in sys.path if path != HERE]


def message_of(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return crash.message
    errors = re.findall(r"^E +(.*)", report.longreprtext, re.MULTILINE)
    named = [line for line in errors if re.match(r"\w+Error: ", line)]
    return named[-1] if named else "\n".join(errors) or report.longreprtext


class Reporter:
    def __init__(self, root):
        self.root = root
        self.running = {}
        self.not_loaded = set()
        self.has_results = False
        # Opened now, as tests may replace `open` or the file system.
        name = "%d-%d" % (time.time() * 1000, os.getpid())
        self.file = os.open(os.path.join(SHARED_DIR, "reports", name), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.write(started="pytest")

    def write(self, _write=os.write, _dumps=json.dumps, **line):
        _write(self.file, (_dumps(line) + "\n").encode())

    def add(self, nodeid, **result):
        self.has_results = True
        path, _, name = nodeid.partition("::")
        self.write(result=dict(result, file=os.path.join(self.root, path), name=name.replace("::", " > ")))

    def pytest_collectreport(self, report):
        if report.skipped:
            self.add(report.nodeid, outcome="skipped")
        # Each xdist worker reports the same failure.
        elif report.failed and report.nodeid not in self.not_loaded:
            self.not_loaded.add(report.nodeid)
            self.add(report.nodeid, outcome="failed", message=message_of(report), loadError=True)

    def pytest_runtest_logreport(self, report):
        result = self.running.pop(report.nodeid, {"outcome": "skipped"})
        if report.outcome == "rerun":
            return
        if report.failed and result["outcome"] != "failed":
            result = {"outcome": "failed", "message": message_of(report)}
        elif report.when == "call" and result["outcome"] != "failed":
            result = {"outcome": "passed" if report.passed and not hasattr(report, "wasxfail") else "skipped"}
        if report.when in ("setup", "call"):
            self.running[report.nodeid] = result
        else:
            self.add(report.nodeid, **result)

    def pytest_sessionfinish(self, session, exitstatus):
        self.write(ended=True, stoppedEarly=bool(session.shouldfail or session.shouldstop or exitstatus == INTERRUPTED))

    def pytest_unconfigure(self):
        self.write(ended=True, stoppedEarly=False)


class Focus:
    """Runs every test of the selected files, or of all files if `files` is None, and exits with 0."""

    def __init__(self, files, reporter):
        self.files = files
        self.reporter = reporter

    def allows_workers(self, options):
        """xdist's workers do not load this plugin, so they would collect every file and stop at a failure."""
        return self.files is None and not options.get("maxfail")

    def turn_off_coverage(self, options):
        # Workers would still measure it, and crash without the main process's part.
        if not (options.get("numprocesses") and self.allows_workers(options)):
            options["no_cov"] = True

    def is_left_out(self, path):
        return self.files is not None and os.path.isfile(path) and os.path.realpath(path) not in self.files

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config):
        options = vars(config.option)
        if "numprocesses" in options and not self.allows_workers(options):
            options.update(numprocesses=0, dist="no", tx=[])
        options.update(maxfail=0, stepwise=False, continue_on_collection_errors=True)
        outcome = yield
        if not outcome.excinfo and (self.reporter.has_results or outcome.get_result() == NO_TESTS):
            outcome.force_result(0)

    def pytest_sessionstart(self, session):
        # Naming a test in a file that is left out would be a usage error.
        paths = [(arg, str(arg).partition("::")[0]) for arg in session.config.args]
        session.config.args[:] = [path if self.is_left_out(path) else arg for arg, path in paths]

    def pytest_collectstart(self, collector):
        # Folders are still collected, as any conftest.py may deselect tests. Before pytest 8, a package is a File.
        if isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package):
            if self.is_left_out(str(getattr(collector, "path", None) or collector.fspath)):
                collector.collect = list


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    if HERE not in os.environ.get("PYTHONPATH", ""):
        yield
        return
    remove_env_additions()
    reporter = Reporter(str(getattr(early_config, "rootpath", None) or early_config.rootdir))
    early_config.pluginmanager.register(reporter)
    focus = read_shared("focus.json")
    if focus:
        plugin = Focus(focus.get("files"), reporter)
        early_config.pluginmanager.register(plugin)
        plugin.turn_off_coverage(vars(early_config.known_args_namespace))
    outcome = yield
    if outcome.excinfo:
        failure = outcome.excinfo[1]
        if hasattr(failure, "path"):
            cause = failure.__cause__ or failure
            message = "%s: %s" % (type(cause).__name__, cause)
            reporter.add(str(failure.path), outcome="failed", message=message, loadError=True)
        reporter.write(ended=True, stoppedEarly=True)
        # No hook is called after a conftest.py fails to load, so none could change the exit code.
        if focus and reporter.has_results:
            os._exit(0)
