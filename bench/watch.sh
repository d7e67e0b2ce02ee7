#!/usr/bin/env bash
# Measures `dojo watch` on a copy of any checkout: the time from a save to its
# finding, the cost of idling, and memory over many file events. It reads /proc,
# so it needs Linux. docs/figures.md has results.
#
#   bench/watch.sh CHECKOUT [SAVES [IDLE_SECONDS [EVENTS]]]
#
# dojo and git must be on the PATH.
set -euo pipefail
[ -d "${1:-}/.git" ] || { echo "usage: $0 CHECKOUT [SAVES [IDLE_SECONDS [EVENTS]]], where CHECKOUT is the top of a clone" >&2; exit 2; }
saves=${2:-21} idle=${3:-60} events=${4:-10000}
work=$(mktemp -d)
trap 'kill "${pid:-}" 2>/dev/null; wait; rm -rf "$work"' EXIT
cp -Rp "$1/." "$work/checkout"
cd "$work/checkout"
rm -rf .git/dojo
isolated=(env -i HOME="$work" PATH="$PATH" GIT_CONFIG_NOSYSTEM=1)
"${isolated[@]}" git status >/dev/null # a copy has new inodes, which the index must learn
mapfile -t pages < <(git ls-files '*.md' | grep -vE 'testdata|vendor|CHANGELOG' | head -50)
page=$(git ls-files README.md | grep . || echo "${pages[0]}")

mkfifo "$work/output"
"${isolated[@]}" dojo watch >"$work/output" &
pid=$!
exec 3<"$work/output"

# await TEXT reads the watcher's output up to a line that holds the text.
await() {
	while read -r -t 120 -u 3 line; do [[ $line != *"$1"* ]] || return 0; done
	echo "the watcher never said $1" >&2
	return 1
}

# cpu is the milliseconds that the watcher and its finished children have used.
cpu() { awk -v hz="$(getconf CLK_TCK)" '{ print int(($14 + $15 + $16 + $17) * 1000 / hz) }' "/proc/$pid/stat"; }
rss() { awk '$1 == "VmRSS:" { print int($2 / 1024) }' "/proc/$pid/status"; }
rest() {
	local before=-1
	while [ "$(cpu)" != "$before" ]; do before=$(cpu) && sleep 1; done
}

await Watching
rest
for n in $(seq "$saves"); do
	{ git show "HEAD:$page"; printf '\nSee [the plan](missing-%d.md).\n' "$n"; } >"$work/draft"
	used=$(cpu) began=${EPOCHREALTIME/[.,]/}
	mv "$work/draft" "$page"
	await "missing-$n.md"
	echo "$(((${EPOCHREALTIME/[.,]/} - began) / 1000)) $(($(cpu) - used))" >>"$work/saves"
	rest
done
spread() { cut -d' ' -f"$1" "$work/saves" | sort -n | awk '{ v[NR] = $1 } END { printf "median %d ms, worst %d ms", v[int((NR + 1) / 2)], v[NR] }'; }
echo "Save to finding, $saves saves of $page: $(spread 1); CPU: $(spread 2)"

cat <&3 >/dev/null &
used=$(cpu)
sleep "$idle"
awk -v ms=$(($(cpu) - used)) -v s="$idle" 'BEGIN { printf "Idle for %d s: %d ms of CPU, %.2f%% of a core\n", s, ms, ms / s / 10 }'

# Every write has new content, and the pauses let the watcher check each round of them.
printf 'Resident MB (median of each tenth) over %d file events:' "$events"
for n in $(seq "$events"); do
	echo "Note $n." >>"${pages[n % ${#pages[@]}]}"
	((n % 50)) || { sleep 0.3 && rss >>"$work/sizes"; }
	if ((n % (events / 10) == 0)); then
		sort -n "$work/sizes" | awk '{ v[NR] = $1 } END { printf " %d", v[int((NR + 1) / 2)] }'
		: >"$work/sizes"
	fi
done
echo
