"""A pytest plugin that gives dojo the result of each test."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

import dojo_results

if TYPE_CHECKING:
    import random
    from collections.abc import Generator

    import pluggy

INTERRUPTED, INTERNAL_ERROR, USAGE_ERROR = 2, 3, 4


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, pluggy.Result[None], None]:
    """Record a conftest.py that cannot be imported, which ends the run before it has a session."""
    outcome = yield
    if outcome.excinfo is not None and not dojo_results.taken():
        results = dojo_results.Results("pytest")
        results.add("conftest.py", "", "error", str(outcome.excinfo[1]))
        results.end(stopped_early=True)


def pytest_configure(config: pytest.Config) -> None:
    """Watch this run, unless a test started it. A worker of pytest-xdist reports through its controller."""
    is_worker = hasattr(config, "workerinput")
    if dojo_results.taken() and not is_worker:
        return
    if dojo_results.KEEP_GOING:
        config.option.maxfail = 0
    selectors = dojo_results.only()
    if selectors is not None:
        config.pluginmanager.register(Narrower(selectors))
    shuffler = dojo_results.shuffler()
    if shuffler is not None:
        config.pluginmanager.register(Shuffler(shuffler))
    if not is_worker:
        config.pluginmanager.register(Reporter(config))


class Narrower:
    """Leaves out the tests that dojo did not ask for."""

    def __init__(self, selectors: set[str]) -> None:
        self.selectors = selectors

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if item.nodeid in self.selectors]


class Shuffler:
    """Puts the tests in a random order. Those of a file or class stay together, since they may share fixtures."""

    def __init__(self, shuffler: random.Random) -> None:
        self.shuffler = shuffler

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        ranks: dict[str, float] = {}
        items.sort(
            key=lambda item: [ranks.setdefault(node.nodeid, self.shuffler.random()) for node in item.listchain()]
        )


class Reporter:
    """Records each test when its teardown is over, since any of its three phases can fail it."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.results: dojo_results.Results | None = None
        self.statuses: dict[str, str] = {}
        self.messages: dict[str, str] = {}
        self.failed_reports = 0

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        self.results = dojo_results.Results("pytest")

    def add(self, nodeid: str, status: str, message: str, subtest: str = "") -> None:
        file, _, name = nodeid.partition("::")
        root = str(getattr(self.config, "rootpath", "."))
        if self.results is not None:
            self.results.add(f"{root}/{file}", name + subtest, status, message, nodeid if name else "")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failed_reports += 1
            self.add(report.nodeid, "error", report.longreprtext)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        nodeid = report.nodeid
        status = {"passed": "pass", "failed": "fail", "skipped": "skip"}.get(report.outcome)
        if status is None:
            return  # a try that pytest-rerunfailures will repeat
        message = report.longreprtext if report.failed else ""
        is_subtest = hasattr(report, "context")
        if is_subtest and not report.passed:
            # A subtest that passes is not always reported, so only the others can be compared.
            self.add(nodeid, status, message, " > " + (report.head_line or "").partition(" ")[2])
        if report.failed:
            self.failed_reports += 1
            self.statuses[nodeid] = status
            self.messages.setdefault(nodeid, message)
        elif not is_subtest and (report.skipped or report.when == "call"):
            self.statuses.setdefault(nodeid, status)
        # A worker that crashed is reported in none of the three phases.
        if report.when not in ("setup", "call") and nodeid in self.statuses:
            self.add(nodeid, self.statuses.pop(nodeid), self.messages.pop(nodeid, ""))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        for nodeid, status in self.statuses.items():
            self.add(nodeid, status, self.messages.get(nodeid, ""))
        if session.testsfailed > self.failed_reports and dojo_results.only() is None:
            self.add("outside any test", "error", "a plugin fails the run, as pytest-cov does below its floor")
        stopped = session.shouldfail or session.shouldstop or exitstatus in (INTERRUPTED, INTERNAL_ERROR, USAGE_ERROR)
        if self.results is not None:
            self.results.end(bool(stopped))
        if dojo_results.KEEP_GOING and session.testsfailed:
            session.exitstatus = 0
