#!/usr/bin/env bash
# Judges real commits, each against its first parent, and prints a line for each:
# the commit, the seconds taken, the grade, the kinds of its objections and concerns, and the proof.
# Usage: bench/commits.sh CLONE SETTINGS COMMIT...
# SETTINGS is a file that is put in as .dojo/config.toml on both sides. Its commands are trusted, and run.
# With WITHOUT_TESTS set to a pattern of paths, the commit's changes to those are left out. RECEIPTS names a folder to keep receipts in.
set -euo pipefail
settings=$(git -C "$1" hash-object -w "$(realpath "$2")")
cd "$1"
shift 2

# configured TREE_OF [PARENT] prints a commit of another's files with the settings.
configured() (
	GIT_INDEX_FILE=$(mktemp -u)
	export GIT_INDEX_FILE
	trap 'rm -f "$GIT_INDEX_FILE"' EXIT
	git read-tree "$1"
	if [[ $# == 2 && -n ${WITHOUT_TESTS:-} ]]; then
		git diff --name-only --no-renames "$1^" "$1" | { grep -E "$WITHOUT_TESTS" || true; } | xargs -r git reset --quiet "$2" --
	fi
	git update-index --add --cacheinfo "100644,$settings,.dojo/config.toml"
	git commit-tree -p "${2:-$1}" -m "With dojo's settings" "$(git write-tree)"
)

for commit; do
	base=$(configured "$commit^")
	head=$(configured "$commit" "$base")
	start=$SECONDS
	receipt=$(DOJO_TRUST=1 dojo verify --base "$base" --head "$head" --json) || true
	[[ -z ${RECEIPTS:-} ]] || echo "$receipt" >"$RECEIPTS/$commit.json"
	python3 -c 'import json, sys
r = json.load(sys.stdin)
kinds = lambda name: ",".join(sorted({each["kind"] for each in r.get(name, [])})) or "-"
print(*sys.argv[1:], r.get("grade", "error"), kinds("objections"), kinds("concerns"), r.get("proof", r.get("error")), sep="\t")
' "${commit:0:10}" $((SECONDS - start)) <<<"$receipt"
done
