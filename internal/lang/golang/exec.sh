# Runs a test binary for go test, and keeps its verbose output. That file begins with
# the package's folder and the binary's arguments, and ends with its exit code.
case $1 in
*.test) [ -z "$DOJO_RUNNER" ] || exec "$@" ;;
*) exec "$@" ;;
esac
export DOJO_RUNNER=1 GOFLAGS="$DOJO_GOFLAGS"
binary=$1
shift

only=
if [ -f "$probe/only" ]; then
	only=$(awk -F '\t' '$1 == ENVIRON["PWD"] { printf "%s%s", bar, $2; bar = "|" }' "$probe/only")
	[ -n "$only" ] || exit 0
fi

asked=
for arg; do
	shift
	case $arg in
	-test.v=*) asked=$arg ;;
	-test.run=*) [ -n "$only" ] || set -- "$@" "$arg" ;;
	-test.failfast=*) [ -f "$probe/keep-going" ] || set -- "$@" "$arg" ;;
	*) set -- "$@" "$arg" ;;
	esac
done
[ -z "$only" ] || set -- "-test.run=^($only)\$" "$@"

# The testing package puts this byte before each line of its own.
mark=$(printf '\026')

# show passes on as much as the user's command asked for.
show() {
	case $asked in
	-test.v=test2json) cat ;;
	-test.v=true) tr -d '\016\017\026' ;;
	*) LC_ALL=C grep -a -v -E "^$mark *(=== |--- (PASS|SKIP): )" | tr -d '\016\017\026' ;;
	esac
}

log=$(mktemp "$probe/out/XXXXXXXX") || exit 1
status=$probe/${log##*/}.status
printf '%s\n%s\n' "$PWD" "$*" >"$log"
{
	"$binary" -test.v=test2json "$@" 2>&1
	echo $? >"$status"
} | tee -a "$log" | LC_ALL=C show
read -r code <"$status" || exit 1
printf '\n%sEXIT %s\n' "$mark" "$code" >>"$log"
[ ! -f "$probe/keep-going" ] || exit 0
exit "$code"
