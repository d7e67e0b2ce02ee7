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
	-test.v=false) ;;
	-test.v=*) asked=$arg ;;
	-test.run=*) [ -n "$only" ] || set -- "$@" "$arg" ;;
	-test.failfast=*) [ -f "$probe/keep-going" ] || set -- "$@" "$arg" ;;
	*) set -- "$@" "$arg" ;;
	esac
done
[ -z "$only" ] || set -- "-test.run=^($only)\$" "$@"
[ ! -f "$probe/shuffle" ] || set -- "-test.shuffle=$(cat "$probe/shuffle")" "$@"

# show passes on as much as the user's command asked for.
show() {
	if [ -n "$asked" ]; then
		cat
	else
		LC_ALL=C grep -a -v -E '^(=== (RUN|PAUSE|CONT|NAME) | *--- (PASS|SKIP): )'
	fi
}

log=$(mktemp "$probe/out/XXXXXXXX") || exit 1
status=$probe/${log##*/}.status
printf '%s\n%s\n' "$PWD" "$*" >"$log"
{
	# The form for JSON is easier to read, but makes os.Stderr the same as os.Stdout, which tests notice.
	"$binary" "${asked:--test.v=true}" "$@" 2>&1
	echo $? >"$status"
} | tee -a "$log" | show
read -r code <"$status" || exit 1
printf '\nthe binary ended with %s\n' "$code" >>"$log"
[ ! -f "$probe/keep-going" ] || exit 0
exit "$code"
