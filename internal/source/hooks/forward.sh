#!/bin/sh
# The hook that was here before `dojo hooks install` runs from the folder beside this one.
kept=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd).before-dojo/${0##*/}
[ ! -x "$kept" ] || exec "$kept" "$@"
