. ./fee.sh
status=0
while read -r total want; do
	got=$(fee "$total")
	[ "$got" = "$want" ] || { echo "not ok 1 - fee $total"; status=1; }
done <tests/testdata/fees.txt
exit $status
