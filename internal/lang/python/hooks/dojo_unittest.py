"""Gives dojo the result of each test that unittest's runner runs. unittest has no plugins, so its runner is wrapped."""

from __future__ import annotations

import os
import sys
import traceback
import unittest
from types import TracebackType
from typing import TYPE_CHECKING

import dojo_results

if TYPE_CHECKING:
    import random
    from collections.abc import Callable

    Raised = tuple[type[BaseException], BaseException, TracebackType] | tuple[None, None, None]


class Reporter:
    """Has a method for each one of unittest.TestResult that it follows."""

    def __init__(self) -> None:
        self.results = dojo_results.Results("unittest")
        # failing holds the message of each test that has failed and not yet stopped. One can fail twice.
        self.failing: dict[str, str] = {}

    def follow(self, result: unittest.TestResult) -> None:
        """Have each call of one of the result's methods reach the method of that name here too."""

        def both(first: Callable[..., None], second: Callable[..., None]) -> Callable[..., None]:
            def call(*args: object, **kwargs: object) -> None:
                first(*args, **kwargs)
                second(*args, **kwargs)

            return call

        for name in dir(unittest.TestResult):
            if (name.startswith("add") or name == "stopTest") and hasattr(self, name):
                setattr(result, name, both(getattr(self, name), getattr(result, name)))

    def add(self, test: unittest.TestCase, status: str, message: str = "") -> None:
        whole: unittest.TestCase = getattr(test, "test_case", test)  # a subtest's
        kind = type(whole).__name__
        if kind == "_FailedTest":
            self.results.add(whole.id().partition("_FailedTest.")[2], "", "error", message)
        elif kind == "_ErrorHolder":  # setUpClass or the like
            self.results.add(whole.id(), "", "error" if status == "fail" else status, message)
        else:
            module = type(whole).__module__
            unit = os.path.abspath(sys.argv[0]) if module == "__main__" else module
            name = test.id()
            if name.startswith(module + "."):
                name = name[len(module) + 1 :]
            self.results.add(unit, name, status, message, whole.id())

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.add(test, "pass")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.add(test, "skip")

    def addExpectedFailure(self, test: unittest.TestCase, err: Raised) -> None:
        self.add(test, "skip")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.add(test, "fail", "it passes, and is marked as an expected failure")

    def addFailure(self, test: unittest.TestCase, err: Raised) -> None:
        if isinstance(test, unittest.TestCase):
            self.failing.setdefault(test.id(), describe(err))
        else:  # it stands for a class or a module, and is never stopped
            self.add(test, "fail", describe(err))

    addError = addFailure

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Raised | None) -> None:
        if err is not None:
            self.add(subtest, "fail", describe(err))
            self.failing.setdefault(test.id(), "")

    def stopTest(self, test: unittest.TestCase) -> None:
        if test.id() in self.failing:
            self.add(test, "fail", self.failing.pop(test.id()))


def describe(err: Raised) -> str:
    """Return a traceback without the frames of unittest itself, which marks its modules."""
    kind, value, frames = err
    while frames is not None and "__unittest" in frames.tb_frame.f_globals:
        frames = frames.tb_next
    return "".join(traceback.format_exception(kind, value, frames))


def narrow(test: unittest.TestSuite | unittest.TestCase, selectors: set[str]) -> unittest.TestSuite:
    """Return a suite of only the tests that dojo asked for."""
    if isinstance(test, unittest.TestSuite):
        return unittest.TestSuite(narrow(member, selectors) for member in test)
    # A module that cannot be imported may be the one that has them.
    wanted = test.id() in selectors or type(test).__name__ == "_FailedTest"
    return unittest.TestSuite([test] if wanted else [])


def shuffle(
    test: unittest.TestSuite | unittest.TestCase, shuffler: random.Random
) -> unittest.TestSuite | unittest.TestCase:
    """Return a suite with the members of each of its parts in a random order."""
    if not isinstance(test, unittest.TestSuite):
        return test
    members = [shuffle(member, shuffler) for member in test]
    shuffler.shuffle(members)
    return unittest.TestSuite(members)


def install() -> None:
    """Wrap the run method of unittest's runner."""
    run = unittest.TextTestRunner.run

    def watched(runner: unittest.TextTestRunner, test: unittest.TestSuite | unittest.TestCase) -> unittest.TestResult:
        if dojo_results.taken():
            return run(runner, test)
        reporter = Reporter()
        make_result = runner._makeResult

        def make_watched_result() -> unittest.TestResult:
            result = make_result()
            reporter.follow(result)
            return result

        vars(runner)["_makeResult"] = make_watched_result
        runner.failfast = runner.failfast and not dojo_results.KEEP_GOING
        selectors, shuffler = dojo_results.only(), dojo_results.shuffler()
        if shuffler is not None:
            test = shuffle(test, shuffler)
        try:
            result = run(runner, test if selectors is None else narrow(test, selectors))
        finally:
            del vars(runner)["_makeResult"]
        reporter.results.end(result.shouldStop)
        if dojo_results.KEEP_GOING:
            result.failures, result.errors, result.unexpectedSuccesses = [], [], []
        return result

    setattr(unittest.TextTestRunner, "run", watched)  # noqa: B010 - a type checker allows no plain assignment to a method
