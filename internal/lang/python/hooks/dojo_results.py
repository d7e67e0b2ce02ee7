"""Writes the result of each test where dojo reads it, and says what dojo asks of the run."""

from __future__ import annotations

import json
import os
import random
import tempfile

PROBE = os.path.dirname(os.path.abspath(__file__))
RUNNER_VARIABLE = "DOJO_RUNNER"
KEEP_GOING = os.path.exists(os.path.join(PROBE, "keep-going"))


def only() -> set[str] | None:
    """Return the selectors of the tests to run, or None for all of them."""
    try:
        with open(os.path.join(PROBE, "only"), encoding="utf-8") as file:
            return set(file.read().split("\n"))
    except FileNotFoundError:
        return None


def shuffler() -> random.Random | None:
    """Return what puts the tests in a random order, or None to leave them in theirs."""
    try:
        with open(os.path.join(PROBE, "shuffle"), encoding="utf-8") as file:
            return random.Random(int(file.read()))
    except FileNotFoundError:
        return None


def taken() -> bool:
    """Report whether this code runs under a runner that is watched already."""
    return RUNNER_VARIABLE in os.environ


class Results:
    """The results of one runner. A test may replace open or json, so this holds on to what it needs."""

    def __init__(self, runner: str) -> None:
        os.environ[RUNNER_VARIABLE] = "1"
        descriptor, _ = tempfile.mkstemp(dir=os.path.join(PROBE, "out"))
        self._file = os.fdopen(descriptor, "w", encoding="utf-8")
        self._encode = json.JSONEncoder().encode
        self._write({"runner": runner})

    def add(self, unit: str, name: str, status: str, message: str = "", selector: str = "") -> None:
        """Record one test. The end of a traceback says the most."""
        ending = "\n".join(message.splitlines()[-30:])[:20000]
        self._write({"test": {"unit": unit, "name": name, "status": status, "message": ending, "selector": selector}})

    def end(self, stopped_early: bool) -> None:
        """Record that the runner has ended."""
        self._write({"end": "stopped before its last test" if stopped_early else ""})
        self._file.close()
        os.environ.pop(RUNNER_VARIABLE, None)

    def _write(self, record: dict[str, str | dict[str, str]]) -> None:
        self._file.write(self._encode(record) + "\n")
        self._file.flush()
