#!/usr/bin/env bash
# Times `dojo check` side by side with its peers, on a copy of any checkout and on
# generated repositories. docs/figures.md explains the rows.
#
#   bench/speed.sh CHECKOUT [ROUNDS]
#
# dojo, git, hyperfine, ctags (Universal Ctags) and lychee must be on the PATH.
set -euo pipefail
[ -d "${1:-}/.git" ] || { echo "usage: $0 CHECKOUT [ROUNDS], where CHECKOUT is the top of a clone" >&2; exit 2; }
for tool in dojo git hyperfine ctags lychee; do
	command -v "$tool" >/dev/null || { echo "$0 needs $tool on the PATH" >&2; exit 2; }
done
here=$(cd "$(dirname "$0")" && pwd)
rounds=${2:-9}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -Rp "$1/." "$work/checkout"
rm -rf "$work/checkout/.git/dojo"

isolated() { env -i HOME="$work" PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 "$@"; }

# sample NAME COMMAND records one run. dojo exits 1 and lychee 2 for what they find.
sample() {
	local found=1
	[ "$1" != lychee ] || found=2
	isolated hyperfine --shell=none --runs 1 --ignore-failure=$found --style none \
		--export-csv "$work/run.csv" --export-json "$work/run.json" --command-name "$1" "$2" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
	local peak
	peak=$(grep -A1 memory_usage_byte "$work/run.json" | tail -1 | tr -dc 0-9)
	awk -F, -v peak="$peak" 'NR == 2 { print $2 * 1000, ($5 + $6) * 1000, peak / 1e6 }' "$work/run.csv" >>"$work/$1.runs"
}

# median NAME COLUMN, where the columns are wall time, CPU time and peak memory.
median() { cut -d' ' -f"$2" "$work/$1.runs" | sort -n | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)] }'; }

# row TITLE NAME PEER FACTOR [EXTRA_MS]
row() {
	awk -v title="$1" -v factor="$4" -v extra="${5:-0}" -v wall="$(median "$2" 1)" -v cpu="$(median "$2" 2)" \
		-v peerWall="$(median "$3" 1)" -v peerCPU="$(median "$3" 2)" -v peak="$(cut -d' ' -f3 "$work/$2.runs" | sort -n | tail -1)" 'BEGIN {
		limit = factor * peerWall + extra
		verdict = wall <= limit ? "met" : sprintf("missed by %.0f%%", 100 * (wall / limit - 1))
		printf "| %s | %.0f (%.0f) | %.0f (%.0f) | %.1f× | %.0f | %s | %.0f |\n", title, wall, cpu, peerWall, peerCPU, wall / peerWall, limit, verdict, peak
	}'
}

# generate NAME FILES COMMITS
generate() {
	isolated git init --quiet --initial-branch=main "$work/$1"
	awk -v files="$2" -v commits="$3" -f "$here/generate.awk" | isolated git -C "$work/$1" fast-import --quiet
	isolated git -C "$work/$1" reset --quiet --hard
}

# The commands of a round take turns, so that a busy machine slows them alike.
cd "$work/checkout"
isolated git status >/dev/null # a copy has new inodes, which the index must learn
git ls-files -z '*.md' | tr '\0' '\n' >"$work/pages"
edited=$(git ls-files | grep -E '\.(go|py|js|ts|rs|java)$' | awk '{ v[NR] = $0 } END { print v[int((NR + 1) / 2)] }' || true)
edited=${edited:-$(head -1 "$work/pages")}
for _ in $(seq "$rounds"); do
	sample ctags "ctags -R -f '$work/tags' ."
	sample cold 'dojo check --no-cache'
done
for _ in $(seq $((3 * rounds))); do
	sample lychee "lychee --offline --include-fragments --no-progress --root-dir '$PWD' --files-from '$work/pages'"
	sample links 'dojo check --type DOC_LINK_INTEGRITY --no-fixes --no-cache'
done
sample first 'dojo check'
for _ in $(seq $((3 * rounds))); do
	sample status 'git status'
	sample warm 'dojo check'
done
for _ in $(seq $((3 * rounds))); do
	echo >>"$edited"
	sample edited 'dojo check'
	sample dirty 'git status'
done

generate small 1000 2000
generate files 10000 2000
generate history 1000 20000
sleep 1 # git rereads a file that is as new as the index
for name in small files history; do isolated git -C "$work/$name" status >/dev/null; done
for _ in $(seq "$rounds"); do
	for name in small files history; do sample $name "dojo -C '$work/$name' check --no-cache"; done
done

echo '| Work | dojo: wall (CPU) ms | Peer: wall (CPU) ms | Ratio | Limit, ms | Result | Peak MB |'
echo '|---|---|---|---|---|---|---|'
row 'All rules, no cache' cold ctags 2
row 'Links only, no cache' links lychee 1.5
row 'Nothing changed' warm status 3.5
row 'One file edited' edited dirty 3 20
row 'Ten times the files' files small 12
row 'Ten times the history' history small 12
echo
echo "The edited file is $edited, and the cache takes $(du -sk .git/dojo/cache | cut -f1) KiB."
