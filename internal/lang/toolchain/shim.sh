# Take this script's folder off the PATH, so that the real program is found, also by a version manager.
program=${0##*/}
PATH=:$PATH:
while [ "$PATH" != "${PATH#*:"$probe/bin":}" ]; do
	PATH=${PATH%%:"$probe/bin":*}:${PATH#*:"$probe/bin":}
done
PATH=${PATH#:}
PATH=${PATH%:}
# What a test itself runs is that test's business.
[ -z "$DOJO_RUNNER" ] || exec "$program" "$@"
