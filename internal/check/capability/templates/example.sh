#!/bin/sh
# Reports the conflict markers that a merge has left in tracked files.
git -c core.quotePath=false grep -nI '^<<<<<<< ' | awk -F: '
	{ gsub(/["\\]/, "\\\\&", $1); found = found sep "{\"path\": \"" $1 "\", \"line\": " $2 ", \"message\": \"a conflict marker is left\"}"; sep = ", " }
	END { printf "{\"signal\": \"%s\", \"findings\": [%s]}\n", NR ? "critical" : "healthy", found }'
