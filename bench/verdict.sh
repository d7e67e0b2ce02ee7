#!/usr/bin/env bash
# Compares a warm verdict with one bare run of the suite, in a clone that `dojo setup` has set up.
# Usage: bench/verdict.sh REPOSITORY SOURCE_FILE COMMENT [RUNS]
# Each verdict is on another change: one more line in SOURCE_FILE, which begins with COMMENT.
set -euo pipefail
repository=$1 file=$2 comment=$3 runs=${4:-7}

work=$(mktemp -d)
trap 'dojo -C "$work/repo" clean >/dev/null; rm -rf "$work"' EXIT
git clone --quiet "$repository" "$work/repo"
cd "$work/repo"
dojo setup --yes >/dev/null
git add .dojo/config.toml
git commit --quiet --message "Set dojo up"

# setting NAME prints a list of the [verify] table, with each command in a subshell.
setting() {
	python3 -c 'import sys, tomllib
commands = tomllib.load(open(".dojo/config.toml", "rb"))["verify"].get(sys.argv[1], [])
print(" && ".join(f"({command})" for command in commands) or "true")' "$1"
}
git clone --quiet . "$work/bare"
(cd "$work/bare" && sh -c "$(setting setup)" >/dev/null 2>&1)
suite=$(setting commands)

# median COMMAND... prints the median time of some runs in milliseconds, after one that is not counted.
median() {
	"$@" >/dev/null 2>&1
	for ((i = 0; i < runs; i++)); do
		start=${EPOCHREALTIME/./}
		"$@" >/dev/null 2>&1 || { echo "$* failed" >&2; exit 1; }
		echo $(((${EPOCHREALTIME/./} - start) / 1000))
	done | sort -n | sed -n "$(((runs + 1) / 2))p"
}
edit() { echo "$comment $RANDOM" >>"$file"; }
bare() (cd "$work/bare" && edit && CI=true GOFLAGS=-count=1 sh -c "$suite")
verdict() { edit && dojo verify; }

bare_ms=$(median bare)
verdict_ms=$(median verdict)
printf 'bare %d ms, verdict %d ms, %s times\n' "$bare_ms" "$verdict_ms" "$(awk "BEGIN { printf \"%.1f\", $verdict_ms / $bare_ms }")"
