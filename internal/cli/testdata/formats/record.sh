#!/usr/bin/env bash
# Has a released dojo write every stored format, and keeps the files with that dojo's answers about them.
#
#   internal/cli/testdata/formats/record.sh /path/to/dojo NAME
#
# Add a folder for each release that changes a format. Never record an existing one again: it
# stands for what users have on disk. This needs Linux, to keep the machine's name out of the files.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=/tmp/dojo-fixture
if [ "${HOME:-}" != $root ]; then
	binary=$(realpath "$1")
	mkdir "$here/$2" $root $root/bin
	trap 'rm -rf $root' EXIT
	cp "$binary" $root/bin/dojo
	cp "$here/claude.sh" $root/bin/claude
	for program in git sh bash env cat cp mv rm mkdir sed grep sleep hostname chmod dirname echo; do ln -s "$(type -P $program)" $root/bin; done
	env -i HOME=$root DOJO_HOME=$root/home PATH=$root/bin GIT_CONFIG_NOSYSTEM=1 "$(command -v unshare)" --map-root-user --uts bash "$here/record.sh" "$here/$2"
	exit
fi
out=$1
hostname fixture
cd $root
id_of() { sed -n "s/^ *\"${1:-id}\": \"\(.*\)\",\$/\1/p" | sed -n 1p; }
add() { dojo task add "$@" --json | id_of; }
commit() { git add --all && git commit --quiet --message "$1"; }
# ends CODE COMMAND... runs a command that has to end with that code.
ends() { "${@:2}" && code=0 || code=$?; [ $code = "$1" ]; }

git config --global user.name Example
git config --global user.email example@example.com
git init --quiet --initial-branch=main repo
cd repo
mkdir -p docs .dojo/capabilities/owners $DOJO_HOME
printf '# Tides\n\nSee the [guide](guide.md) and the [tables](tables.md).\n' >README.md
printf '# Guide\n' >guide.md
printf '# Notes\n\nSee [the old page](gone.md).\n' >docs/notes.md
printf '[verify]\ncommands = ["test -f README.md"]\n[work]\nretries = 1\n' >.dojo/config.toml
printf '[[check]]\nid = "owners"\non_problem = "NO_OWNERS"\nformat = "exit"\ncommand = ["sh", "-c", "test -f OWNERS"]\nscope = ["OWNERS"]\ntriggers = ["cron.daily"]\n' \
	>.dojo/capabilities/owners/capability.toml
commit "Start"
mv guide.md docs
commit "Move the guide"
dojo trust --yes

# A session in every mode, and a project that grows from it.
printf '[agents.sage]\ncommand = ["claude", "think"]\n' >$DOJO_HOME/config.toml
session=$(dojo think --agent sage --json --stake "The season" "Tide tables for 潮 sailors: bundle the data, or fetch it?" | id_of session_id)
think() { dojo think --agent sage --session "$session" "$@"; }
think --mode scout --perspective "There is no signal at sea" --perspective "Tables go stale" --challenge 1
think --mode gardener "Help me focus"
think --decide "Bundle the data" --because "there is no signal at sea"
dojo think --agent none "A second session, with no model"
dojo init old-idea --desc "Put away"
dojo archive old-idea
dojo init tides --from "$session"
for draft in first second; do
	dojo tool dojo_save_artifact '{"outputDir": "specs", "filename": "v1.0 設計.md", "content": "# Tides\n\nThe '$draft' draft.\n"}'
done
dojo tool dojo_save_artifact '{"outputDir": "retros", "filename": "retro.md", "content": "# Retro\n\n## Lessons\n\n- Name the station.\n"}'
dojo tool dojo_update_state '{"phase": "decomposing", "lastSkill": "parallel-tracks", "currentTrack": "a", "addSpec": {"version": "v1.0", "file": "specs/v1.0-設計.md"},
	"addDecision": {"topic": "One station first", "rationale": "It is enough to learn from"},
	"addTrack": {"id": "a", "name": "Write parser.txt", "paths": ["parser.txt"], "acceptance": "test -f parser.txt"}}'
dojo tool dojo_update_state '{"addTrack": {"id": "b", "name": "Write table.txt", "paths": ["table.txt"], "acceptance": "test -f table.txt", "dependencies": ["a"]}}'

# Tasks from findings, a check, tracks, an import and a person, in every status that outlasts a process.
dojo work --agent none
printf '# Notes\n' >docs/notes.md
commit "Drop a dead link"
dojo work --agent none --type DOC_LINK_INTEGRITY
dojo commission --agent none
dojo trust --yes
dojo work --agent claude --type TRACK
dojo chat "retro what did the parser teach us"
landed=$(add "Write landed.txt" --accept "test -f landed.txt")
cut_short=$(add "Write cut.txt" --path cut.txt)
rejected=$(add "Write unwanted.txt")
failed=$(add "Write wrong.txt" --accept "test -f right.txt")
blocked=$(add "Ask which station")
ends 1 dojo work --agent claude "$landed" "$cut_short" "$rejected" "$failed" "$blocked"
dojo task retry "$failed" --note "It is the other file"
ends 1 dojo work --agent claude "$failed"
dojo accept "$landed"
dojo reject "$rejected" --why "Nobody wants it"
dojo task cancel "$(add "Write later.txt" --after "$cut_short")"
printf -- '- [ ] T001 Write imported.txt\n' >../tasks.md
dojo task import ../tasks.md
ends 3 dojo work --agent claude "$(add "Spend the quota")"
dojo watch &
until [ -s .git/dojo/cron.json ]; do sleep 0.1; done
kill $! && wait $! || true

# An accept that is killed just after the branch has moved leaves its journal.
mkdir ../killer
printf '#!/bin/sh\n%s "$@" || exit\ncase "$*" in *"dojo accept"*) kill -KILL $PPID ;; esac\n' $root/bin/git >../killer/git
chmod +x ../killer/git
PATH=$root/killer:$PATH ends 137 dojo accept "$cut_short"

mkdir "$out/home" "$out/clone"
cp -R $DOJO_HOME/{config.toml,global-state.json,projects,sessions,trust} "$out/home"
rm "$out/home/sessions/.lock"
cp .git/dojo/{dojo.db,capabilities.json,cron.json,landing.json} "$out/clone"
[ ! -s .git/dojo/dojo.db-wal ] || cp .git/dojo/dojo.db-wal "$out/clone"
git bundle create --quiet "$out/repo.bundle" --all

# Each answer is under its command's arguments. None depends on the time of asking.
ask() { echo "-- $* --" && dojo "$@" --json; }
{
	ask task list
	for task in $(dojo task list --json | sed -n 's/^      "id": "\(.*\)",$/\1/p'); do
		ask task show "$task"
		ask task log "$task"
	done
	ask task graph --format json
	ask review
	ask capabilities
	ask list --all
	ask tool dojo_get_context '{}'
	ask tool dojo_get_context '{"projectId":"old-idea"}'
	for path in specs/v1.0-設計.md history/specs/v1.0-設計.1.md artifacts/thinking.md; do ask tool dojo_read_artifact '{"path":"'$path'"}'; done
	ask session list
	for command in show export trace; do ask session $command "$session"; done
} >"$out/answers.txtar"
