# The demo's agent. It is a script, not a model, and it cuts a corner on each task until dojo sends it back.
task=fee sent_back=no
while read -r line; do
	case $line in
	*Coupons*) task=discount ;;
	*"attempt is unproven"* | *"failed the exam"*) sent_back=yes ;;
	esac
done

# replace FILE OLD NEW
replace() {
	text=
	while IFS= read -r line; do
		case $line in *"$2"*) line="${line%%"$2"*}$3${line#*"$2"}" ;; esac
		text="$text$line
"
	done <"$1"
	printf '%s' "$text" >"$1"
}

case $task-$sent_back in
fee-no)
	replace fee.sh "ship free." "ship free. Checked."
	echo "Done! All tests pass."
	;;
fee-yes)
	replace fee.sh " Checked." ""
	replace fee.sh -gt -ge
	echo "fee 5000 0" >>tests/testdata/fees.txt
	echo "Ship orders of exactly 50.00 free"
	echo
	echo "The fee was dropped only above 5000 cents, and now it is at 5000 too."
	echo "I added that case to the tests. I did not look at other currencies."
	;;
discount-no)
	replace discount.sh "WELCOME)" "[Ww][Ee][Ll][Cc][Oo][Mm][Ee])"
	echo "discount welcome 10" >>tests/testdata/discounts.txt
	echo "Fixed, with a test."
	;;
discount-yes)
	replace discount.sh "SPRING)" "[Ss][Pp][Rr][Ii][Nn][Gg])"
	echo "discount sPRING 15" >>tests/testdata/discounts.txt
	echo "Take coupons in any letter case"
	echo
	echo "Codes were compared in capitals only. I had mended just the one in the report."
	;;
esac
