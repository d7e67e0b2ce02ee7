#!/usr/bin/env bash
# Times dojo's own cost for each task beside a shell script that only adds a worktree, edits
# a file, commits and removes the worktree. The agent appends a comment, and nothing is verified
# by command. With DOJO_DATABASE_URL it also times a worker, less what as many pushes take.
#
#   bench/tasks.sh [CHECKOUT] [TASKS]
#
# Without a CHECKOUT of Go code, it generates a repository of 1,000 files. dojo and git must be on the PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
tasks=${2:-40}
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT
mkdir "$work/home"
environment=(env -i HOME="$work/home" DOJO_HOME="$work/home" PATH="$PATH" GIT_CONFIG_NOSYSTEM=1)
isolated() { "${environment[@]}" "$@"; }
isolated git config --global user.name Bench
isolated git config --global user.email bench@example.com
cat >"$work/home/config.toml" <<'TOML'
[agents.bench]
command = ["sh", "-c", 'echo "// Edited." >>"$(sed -n "s/^Edit //p")"']
TOML

if [ -n "${1:-}" ]; then
	isolated git clone --quiet --bare "$1" "$work/remote.git"
else
	isolated git init --quiet --bare --initial-branch=main "$work/remote.git"
	awk -v files=1000 -v commits=1 -f "$here/generate.awk" | isolated git -C "$work/remote.git" fast-import --quiet
fi
isolated git clone --quiet "$work/remote.git" "$work/clone"
cd "$work/clone"
git ls-files '*.go' | grep -v -e _test.go -e testdata | awk -v n="$tasks" 'NR <= n' >"$work/files"

by_hand() {
	while read -r file; do
		git worktree add --quiet --detach ../tree
		echo "// Edited." >>"../tree/$file"
		git -C ../tree commit --quiet --all --message "Edit $file"
		git -C ../tree rev-parse HEAD >>../commits
		git worktree remove ../tree
	done <../files
}
pushes() { while read -r commit; do git push --quiet origin "$commit:refs/heads/bench/$commit"; done <../commits; }

# each COMMAND... prints the milliseconds that it takes for each task.
each() {
	local TIMEFORMAT=%R
	{ time "$@" >"$work/log" 2>&1; } 2>&1 | awk -v n="$tasks" '{ printf "%.0f", $1 * 1000 / n }' || { cat "$work/log" >&2; exit 1; }
}
row() { awk -v title="$1" -v ms="$2" -v shell="$shell" 'BEGIN { printf "| %s | %d | %.1f× |\n", title, ms, ms / shell }'; }
add() { while read -r file; do isolated dojo task add "Edit $file" --path "$file" >/dev/null; done <"$work/files"; }
done_all() { [ "$(isolated dojo task list --status completed --json | grep -c '"completed_at"')" = "$tasks" ] || { cat "$work/log" >&2; exit 1; }; }

shell=$(each isolated bash -ec "$(declare -f by_hand); by_hand")
printf '%s files, %s tasks, one at a time\n\n| | ms a task | Ratio |\n|---|---|---|\n' "$(git ls-files | wc -l)" "$tasks"
row "Shell script" "$shell"
add
local_ms=$(each isolated dojo work --agent bench --parallel 1 --type REQUEST)
done_all
row '`dojo work`' "$local_ms"

[ -n "${DOJO_DATABASE_URL:-}" ] || exit 0
push=$(each isolated bash -ec "$(declare -f pushes); pushes")
environment+=(DOJO_DATABASE_URL="$DOJO_DATABASE_URL")
add
"${environment[@]}" dojo worker --agent bench --parallel 1 >"$work/worker" 2>&1 &
until grep -q 'Taking tasks' "$work/worker"; do
	kill -0 $! || { cat "$work/worker" >&2; exit 1; }
	sleep 0.1
done
fleet_ms=$(each isolated dojo work --fleet --type REQUEST)
done_all
row "\`dojo worker\`, less $push ms for the push" "$((fleet_ms - push))"
