# Writes a git fast-import stream of so many files and commits: Go packages of nine
# files and a page each. Every commit edits a file, and one in twenty renames one
# instead, which leaves dead links and stale paths for dojo to trace through history.

function put(path, text) { printf "M 100644 inline %s\ndata %d\n%s\n", path, length(text), text }
function dir(n) { return sprintf("area%d/part%d", n / 200, n / 10) }
function name(n) { return sprintf("%s/file%d_%d.go", dir(n), n, moved[n]) }

function source(n, version,    text, f) {
	text = sprintf("// Version %d. See %s/README.md.\npackage part%d\n", version, dir(n), n / 10)
	for (f = 0; f < 40; f++)
		text = text sprintf("\n// Sum%d_%d adds up the values that exceed a limit.\nfunc Sum%d_%d(values []int) (sum int) {\n" \
			"\tfor _, v := range values {\n\t\tif v > %d {\n\t\t\tsum += v\n\t\t}\n\t}\n\treturn sum\n}\n", n, f, n, f, f)
	return text
}

function page(n, version,    text, f) {
	text = sprintf("# Part %d\n\nThis is version %d.\n", n / 10, version)
	for (f = n + 1; f < n + 10; f++)
		text = text sprintf("\n## File %d\n\n`Sum%d_0` is in [this file](file%d_0.go), which [the top](#part-%d) introduces.\n", f, f, f, n / 10)
	return text
}

function write(n, version) {
	if (n % 10) put(name(n), source(n, version))
	else put(dir(n) "/README.md", page(n, version))
}

BEGIN {
	for (c = 0; c < commits; c++) {
		printf "commit refs/heads/main\ncommitter Bench <bench@example.com> %d +0000\ndata 7\nChange\n", 1600000000 + 3600 * c
		n = (c * 7919) % files
		if (c == 0) {
			put("go.mod", "module example.com/bench\n")
			for (n = 0; n < files; n++) write(n, 0)
		} else if (c % 20 == 1) {
			from = name(n)
			moved[n]++
			printf "R %s %s\n", from, name(n)
		} else {
			write(n, c)
		}
	}
}
