package issues

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work"
)

func titleOf(issue forge.Issue) string {
	return cmp.Or(display.OneLine(issue.Title), fmt.Sprint("Issue ", issue.Number))
}

// bodyOf returns an issue and its discussion, within the limit on a task's body.
// Of a long discussion it keeps the end, which is where people have agreed.
func bodyOf(issue forge.Issue, comments []forge.Comment, masker proc.Masker) string {
	const mostReport, mostComment, spare = work.MaxBody / 2, work.MaxBody / 8, 100
	report := fmt.Sprintf("%s, opened by %s:\n\n%s", issue.URL, issue.User.Login, visible(masker.Mask(issue.Body), mostReport))
	var discussion string
	left := len(comments)
	for ; left > 0; left-- {
		c := comments[left-1]
		entry := fmt.Sprintf("\n\n--- %s commented:\n\n%s", c.User.Login, visible(masker.Mask(c.Body), mostComment))
		if len(report)+len(entry)+len(discussion) > work.MaxBody-spare {
			break
		}
		discussion = entry + discussion
	}
	if left > 0 {
		report += fmt.Sprintf("\n\n--- [%s left out]", display.Count(left, "earlier comment"))
	}
	return report + discussion
}

// visible returns the start of what a forge shows of a text. Comments are left out,
// since the person who vouched for the issue did not see them.
func visible(text string, most int) string {
	text = strings.TrimSpace(display.Drop(withoutComments(text)))
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "\n[the rest is cut]"
	}
	return text
}
