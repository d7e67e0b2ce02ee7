#!/usr/bin/env python3
"""Measures how many dead links dojo finds and repairs in a real repository.

    bench/links.py CLONE [COUNT]

dojo and git must be on the PATH. The clone must have no uncommitted changes. The
script edits its pages, and restores them. It prints one line for each case:

  found    a defect that dojo reports in the clone as it is
  old      a link that a commit once corrected, with its old destination put back
  broken   a link that was given a page or an anchor which never existed

An old destination may still work, so read the lines that say "silent".
"""

import collections
import json
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

PAGES = ["*.md", "*.mdx", "*.markdown"]
DESTINATION = re.compile(r"(?<=\]\()[^()\s]+(?=\))|(?<=\]: )\S+$")
NOT_LOCAL = re.compile(r"^(\w+:|//|www\.)|[{}<>$]")
PICTURE = re.compile(r"\.(png|jpe?g|gif|svg|webp)$")
NOT_CHECKED = re.compile(r"(?i)change-?log|history|(^|/)(blog|_?posts|news|releases|node_modules|tests?|__tests__|testdata|fixtures|vendor)/")


@dataclass
class Case:
    page: str
    line: int
    good: str
    bad: str


def git(*args: str) -> str:
    return subprocess.run(["git", "-C", clone, *args], check=True, capture_output=True).stdout.decode(errors="replace")


def lines_of(page: str) -> list[str]:
    return (clone / page).read_bytes().decode(errors="surrogateescape").split("\n")


def check() -> list[dict]:
    command = ["dojo", "-C", clone, "check", "--json", "--type", "DOC_LINK_INTEGRITY", "--type", "BROKEN_IMPL_LINK"]
    findings = json.loads(subprocess.run(command, capture_output=True).stdout)["findings"]
    return [f for f in findings if f["message"].startswith("dead ")]


def repair(finding: dict) -> str:
    return finding["fix"]["description"] if finding["fix"] else ""


def links() -> list[tuple[str, int, str, str]]:
    """Lists the page, line number, line and destination of each local link outside code."""
    found = []
    for page in git("ls-files", "-z", *PAGES).split("\0")[:-1]:
        if NOT_CHECKED.search(page) or (clone / page).is_symlink():
            continue
        fenced = False
        for number, line in enumerate(lines_of(page), 1):
            fenced ^= line.lstrip().startswith(("```", "~~~"))
            prose = "" if fenced else re.sub(r"`[^`]*`", "", line)
            found += [(page, number, line, d) for d in DESTINATION.findall(prose) if not NOT_LOCAL.search(d)]
    return found


def plainly(destination: str) -> str:
    """Drops from a destination what is only a matter of style."""
    page, _, anchor = destination.partition("#")
    return page.removeprefix("./").rstrip("/") + "#" + anchor.lower()


def corrections() -> dict[tuple[str, str], str]:
    """Maps a line and a destination in it to the one that a commit replaced, changing nothing else."""
    found, removed = {}, {}
    for line in git("log", "--no-merges", "-p", "-U0", "--format=", "--", *PAGES).split("\n"):
        if line.startswith("@@"):
            removed = {}
        elif line.startswith("-") and "]" in line:
            removed[DESTINATION.sub("", line[1:])] = DESTINATION.findall(line[1:])
        elif line.startswith("+") and "]" in line:
            for old, new in zip(removed.get(DESTINATION.sub("", line[1:]), []), DESTINATION.findall(line[1:])):
                if plainly(old) != plainly(new) and not NOT_LOCAL.search(old):
                    found.setdefault((line[1:], new), old)
    return found


def broken(destination: str) -> str:
    """Spoils the anchor of a link to a page, or else its path. A picture ignores its anchor, and any file its query."""
    path, rest = re.fullmatch(r"([^?#]*)(.*)", destination).groups()
    if "#" in rest and not PICTURE.search(path):
        return destination + "-absent"
    return re.sub(r"(\.\w+|/)?$", r"-absent\1", path, count=1) + rest


def trial(kind: str, cases: list[Case]) -> None:
    random.Random(1).shuffle(cases)
    cases = list({c.bad: c for c in cases}.values())
    cases = list({(c.page, c.line): c for c in cases}.values())[:count]
    try:
        for c in cases:
            lines = lines_of(c.page)
            lines[c.line - 1] = DESTINATION.sub(lambda m: c.bad if m[0] == c.good else m[0], lines[c.line - 1])
            (clone / c.page).write_bytes("\n".join(lines).encode(errors="surrogateescape"))
        findings = {(f["path"], f["line"]): f for f in check()}
    finally:
        git("checkout", "--", ".")
    for c in cases:
        finding = findings.get((c.page, c.line))
        fix = repair(finding) if finding else ""
        if not finding:
            result = "silent"
        elif not fix:
            result = "reported"
        else:
            new = fix.partition(" -> ")[2].partition(" (")[0]
            result = "repaired" if plainly(unquote(new)) == plainly(unquote(c.good)) else "repaired otherwise"
        totals[f"{kind} {result}"] += 1
        print(f"{kind}\t{result}\t{c.page}:{c.line}\t{c.bad}\t{c.good}\t{fix}")


if len(sys.argv) < 2:
    sys.exit(__doc__)
clone, count = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20
if git("status", "--porcelain"):
    sys.exit(f"{clone} has uncommitted changes")
totals = collections.Counter()
before = check()
for f in before:
    if f["tier"] == "defect":
        totals["found"] += 1
        print(f"found\t{f['path']}:{f['line']}\t{f['message']}\t{repair(f)}")
dead = {(f["path"], f["line"]) for f in before}
live = [link for link in links() if link[:2] not in dead]
corrected = corrections()
trial("old", [Case(page, n, d, corrected[line, d]) for page, n, line, d in live if (line, d) in corrected])
trial("broken", [Case(page, n, d, broken(d)) for page, n, _, d in live])
print("total\t" + ", ".join(f"{name}: {n}" for name, n in sorted(totals.items())))
