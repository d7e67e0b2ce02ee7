# Stands in for cargo. It has `cargo test` name each test and go on to every target, and keeps what it prints.
subcommand=
for arg; do
	case $arg in
	--no-run | --list | --help | -h | --message-format*) exec cargo "$@" ;;
	+* | -*) ;;
	*) subcommand=${subcommand:-$arg} ;;
	esac
done
case $subcommand in
test | t) ;;
*) exec cargo "$@" ;;
esac

dashes=
for arg; do
	shift
	case $arg in
	-q | --quiet | --no-fail-fast) continue ;;
	--) dashes=1 ;;
	esac
	set -- "$@" "$arg"
	if [ "$arg" = "$subcommand" ]; then
		set -- "$@" --no-fail-fast
		subcommand=
	fi
done
if [ -f "$probe/only" ]; then
	[ -n "$dashes" ] || set -- "$@" --
	while read -r name || [ -n "$name" ]; do
		set -- "$@" "$name"
	done <"$probe/only"
fi

export DOJO_RUNNER=1 CARGO_TERM_QUIET=false
log=$(mktemp "$probe/out/XXXXXXXX") || exit 1
status=$probe/${log##*/}.status
{
	cargo "$@" 2>&1
	echo $? >"$status"
} | tee "$log"
read -r code <"$status" || exit 1
printf '\ncargo ended with %s\n' "$code" >>"$log"
[ ! -f "$probe/keep-going" ] || exit 0
exit "$code"
