# >>> dojo: `dojo hooks uninstall` removes these lines >>>
{{if .Made}}# Folders that dojo made for this hook: {{.Made}}
{{end}}case ${0##*/} in {{.Name}}*)
	dojo_program=$(command -v dojo) || dojo_program={{.Program}}
	if [ -x "$dojo_program" ]; then
		# Only exit code 1 is a verdict on the change.
		"$dojo_program" hooks run {{.Name}} </dev/null || [ $? -ne 1 ] || exit 1
	else
		echo 'dojo was not found, so its {{.Name}} checks did not run' >&2
	fi
esac
# <<< dojo <<<
