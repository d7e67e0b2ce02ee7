# Stands in for go, to have it start each test binary through exec.sh and take no result from its cache.
# GOFLAGS is set here and not for the whole command, since a makefile may paste it into `go build`.
case " $* " in
*" test "* | *" run "* | *" tool "*) ;;
*) exec go "$@" ;;
esac
case "$1: $* " in
test:*" -c "* | test:*" -bench"[=\ ]*) ;;
test:*) : >"$probe/started" ;;
esac
DOJO_GOFLAGS=$(go env GOFLAGS)
GOFLAGS="$DOJO_GOFLAGS -count=1 \"-exec='$probe/exec'\""
export DOJO_GOFLAGS GOFLAGS
exec go "$@"
