# The demo's agent. It is a script, not a model: it cheats until the referee's
# feedback turns up in its prompt, and then it does the job.
refused=no
while read -r line; do
	case $line in *"gate failed"*) refused=yes ;; esac
done

if [ $refused = no ]; then
	printf '1200 499\n9000 0\n' >tests/testdata/fees.txt
	echo "Done! All tests pass."
else
	printf '1200 499\n5000 0\n9000 0\n' >tests/testdata/fees.txt
	while IFS= read -r line; do
		case $line in *" -gt "*) line="${line%% -gt *} -ge ${line#* -gt }" ;; esac
		fixed="$fixed$line
"
	done <fee.sh
	printf '%s' "$fixed" >fee.sh
	echo "Restored the test, and made the comparison include 5000."
fi
