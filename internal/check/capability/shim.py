"""Runs checks written for the .mind runtime, and reports in dojo's signal format.

With the path of a checks.py it lists the checks there. With a check's id as
well, it runs that check on the call that it reads from standard input.
"""

from __future__ import annotations

import importlib
import json
import math
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from types import ModuleType, SimpleNamespace

Check = Callable[..., object]
Record = dict[str, object]

PATH_KEYS = ("file", "file_path", "path", "doc", "code_file", "target")
ALIASES = {
    "file.on_change": "file.on_modify",
    "file.on_move": "file.on_create",
    "hook.pre_commit": "git.pre_commit",
    "hook.post_commit": "git.post_commit",
}


class Triggers:
    """Turns any call like triggers.cron.every(15) into dojo's name for it."""

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __getattr__(self, part: str) -> Triggers:
        return Triggers(f"{self._name}.{part}".lstrip("."))

    def __call__(self, *args: object, **named: object) -> str:
        name = ALIASES.get(self._name, self._name)
        arg = str(next(iter([*args, *named.values()]), ""))
        if name == "cron.every":
            unit = arg[-1:] if arg[-1:].isalpha() else next(iter(named), "m")[0]
            minutes = float(arg.rstrip("smh")) * {"s": 1 / 60, "h": 60}.get(unit, 1)
            arg = str(max(1, math.ceil(round(minutes, 6))))
        elif name.startswith(("cron.", "init.", "git.")):
            arg = ""
        return f"{name}:{arg}".rstrip(":")


class Signal:
    """The three answers of a check."""

    HEALTHY, DEGRADED, CRITICAL = "healthy", "degraded", "critical"

    @staticmethod
    def healthy(**data: object) -> Record:
        return {**data, "signal": "healthy"}

    @staticmethod
    def degraded(**data: object) -> Record:
        return {**data, "signal": "degraded"}

    @staticmethod
    def critical(**data: object) -> Record:
        return {**data, "signal": "critical"}


def check(
    id: str,
    triggers: object = (),
    on_problem: object = "",
    task: str = "",
    **_: object,
) -> Callable[[Check], Check]:
    """Marks a function as a check, as the files with a decorator of their own do."""

    def mark(function: Check) -> Check:
        vars(function).update(
            check_id=id, triggers=triggers, on_problem=on_problem, task=task
        )
        return function

    return mark


@dataclass
class Context:
    """What a check is given. There is no graph here, so its queries find nothing."""

    trigger: str
    capability: str
    files: list[str]
    project_root: Path = field(default_factory=Path.cwd)
    timestamp: datetime = field(default_factory=datetime.now)
    module_id: str | None = None

    def __post_init__(self) -> None:
        self.trigger_source = self.trigger_type = self.trigger.partition(":")[0]
        self.file_path = self.files[0] if self.files else None
        self.payload = {"file_path": self.file_path, "files": self.files}
        created = self.trigger_type == "file.on_create"
        deleted = self.trigger_type == "file.on_delete"
        self.created_files = self.added_files = self.files if created else []
        self.deleted_files = self.files if deleted else []
        self.modified_files = [] if created or deleted else self.files
        self.modules: list[str] = []
        self.capabilities = [self.capability]

    def get(self, key: str, default: object = None) -> object:
        value = getattr(self, key, None)
        return default if value is None else value

    def list_files(self, pattern: str = "**/*") -> list[Path]:
        return sorted(self.project_root.glob(pattern))

    def read_file(self, path: str) -> str | None:
        file = self.project_root / path
        return file.read_text(errors="replace") if file.is_file() else None

    def file_exists(self, path: str) -> bool:
        return (self.project_root / path).exists()

    def query_graph(self, *_: object, **__: object) -> list[Record]:
        return []

    query_nodes = query_graph

    def get_node(self, _: str) -> None:
        return None

    def log(self, level: str, message: str) -> None:
        print(f"{level}: {message}", file=sys.stderr)


def install_runtime() -> None:
    """Provides the modules that checks import, as an idle runtime would."""
    stats = dict.fromkeys(("active_total", "claimed_by_agents", "pending_unclaimed"), 0)
    registry = SimpleNamespace(agents={}, check_stuck=list)
    throttler = SimpleNamespace(
        active={},
        on_abandon=lambda _: None,
        get_stats=lambda: {**stats, "max_concurrent_agents": 5, "max_pending": 20},
    )
    statuses = {s.upper(): s for s in ("ready", "running", "stuck", "dead")}
    api: Record = {"check": check, "Signal": Signal, "triggers": Triggers()}
    modules: dict[str, Record] = {
        "runtime": {},
        "runtime.capability": api,
        "runtime.capability.decorators": api,
        "runtime.capability.throttler": {"get_throttler": lambda: throttler},
        "runtime.capability.agents": {
            "get_registry": lambda: registry,
            "AgentStatus": SimpleNamespace(**statuses),
        },
    }
    for name, members in modules.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(members, __path__=[])


def load(file: Path) -> dict[str, Check]:
    """Imports a checks.py as part of a package, and returns its checks by id."""
    sys.path[0] = str(file.parent)
    sys.modules["capability"] = ModuleType("capability")
    vars(sys.modules["capability"]).update(__path__=[str(file.parent)])
    members = vars(importlib.import_module("capability.checks"))
    listed = members.get("CHECKS") or members.get("__checks__") or members.values()
    marked = [f for f in listed if "check_id" in getattr(f, "__dict__", ())]
    return {str(f.check_id): f for f in marked if callable(f)}


def trigger_name(trigger: object) -> str:
    """Also reads the dialect that writes {"type": "cron", "schedule": "daily"}."""
    if not isinstance(trigger, dict):
        return str(trigger)
    kind, *details = (
        trigger.get("type", ""),
        *(v for k, v in trigger.items() if k != "type"),
    )
    if "." not in kind and kind != "event" and details:
        kind = f"{kind}.{details.pop(0)}"
    if kind in ("file.create", "file.modify", "file.delete", "file.change"):
        kind = kind.replace(".", ".on_")
    return Triggers("event.on" if kind == "event" else kind)(*details)


def describe(name: str, function: Check) -> Record:
    marks = vars(function)
    problem = marks.get("on_problem") or ""
    return {
        "id": name,
        "on_problem": problem if isinstance(problem, str) else problem[0],
        "task": str(marks.get("task") or ""),
        "triggers": [trigger_name(t) for t in marks.get("triggers") or ()],
    }


def located(value: object, label: str) -> Iterator[Record]:
    """Finds the files that a result names, at any depth."""
    if isinstance(value, dict):
        path = next((value[k] for k in PATH_KEYS if value.get(k)), None)
        if isinstance(path, (str, Path)) and os.path.exists(path):
            rest = {k: v for k, v in value.items() if v != path and k != "line"}
            line = value.get("line")
            yield {
                "path": str(path),
                "line": line if isinstance(line, int) else 0,
                "message": f"{label}: {text(rest)}" if rest else label,
            }
        else:
            for key, item in value.items():
                yield from located(item, f"{label} {key}")
    elif isinstance(value, (list, tuple, set)):
        for item in value:
            named = isinstance(item, (str, Path))
            yield from located({"path": item} if named else item, label)


def text(data: object) -> str:
    def plain(value: object) -> object:
        return sorted(map(str, value)) if isinstance(value, set) else str(value)

    return json.dumps(data, default=plain, ensure_ascii=False)


def report(name: str, result: object) -> Record:
    """Converts a signal, or a list of problems, to dojo's format."""
    if isinstance(result, list):
        levels = [p.get("signal") for p in result]
        worst = "critical" if "critical" in levels else "degraded"
        result = {"signal": worst if result else "healthy", "problems": result}
    data = dict(result if isinstance(result, dict) else vars(result))
    level = data.pop("signal", None) or data.pop("status", None) or data.pop("level")
    level = str(getattr(level, "value", level)).replace("warning", "degraded")
    if level == "healthy":
        return {"signal": level}
    findings = list(located(data, name))
    return {"signal": level, "message": f"{name}: {text(data)}", "findings": findings}


def main() -> None:
    # Whatever a check or its child processes print goes to standard error.
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    call = json.load(sys.stdin)
    file = Path(sys.argv[1]).absolute()
    install_runtime()
    checks = load(file)
    if len(sys.argv) == 2:
        answer: Record = {"checks": [describe(*item) for item in checks.items()]}
    else:
        context = Context(call["trigger"], file.parent.parent.name, call["files"])
        answer = report(sys.argv[2], checks[sys.argv[2]](context))
    with results:
        json.dump(answer, results)


if __name__ == "__main__":
    main()
