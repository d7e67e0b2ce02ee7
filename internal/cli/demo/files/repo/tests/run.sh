. ./fee.sh
. ./discount.sh
count=0 status=0
for cases in tests/testdata/*.txt; do
	while read -r what given want; do
		count=$((count + 1)) result=ok got=$("$what" "$given")
		[ "$got" = "$want" ] || result="not ok" status=1
		echo "$result $count - the $what for $given is $want"
		[ "$got" = "$want" ] || echo "# it is $got"
	done <"$cases"
done
echo "1..$count"
exit $status
