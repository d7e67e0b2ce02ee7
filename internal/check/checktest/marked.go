package checktest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// WantMarked commits the files of an archive, and requires findings on exactly
// the lines that end in "«", which is taken off. The same must then hold with
// Windows line ends and a byte order mark.
func (r *Repo) WantMarked(archive string) {
	r.tb.Helper()
	parsed, err := txtar.ParseFile(archive)
	r.must(err)
	var want []string
	plain, windows := gittest.Files{}, gittest.Files{}
	for _, f := range parsed.Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			if strings.HasSuffix(line, " «") {
				want = append(want, fmt.Sprintf("%s:%d", f.Name, i+1))
			}
		}
		plain[f.Name] = strings.ReplaceAll(string(f.Data), " «", "")
		windows[f.Name] = "\uFEFF" + strings.ReplaceAll(plain[f.Name], "\n", "\r\n")
	}
	for _, files := range []gittest.Files{plain, windows} {
		r.Commit(files)
		report, missed := r.Check(), slices.Clone(want)
		for _, f := range report.Findings {
			if i := slices.Index(missed, fmt.Sprintf("%s:%d", f.Path, f.Line)); i >= 0 {
				missed = slices.Delete(missed, i, i+1)
			} else {
				r.tb.Errorf("wrongly reported: %v", f)
			}
		}
		if len(missed)+len(report.Skipped) > 0 {
			r.tb.Errorf("not reported: %q; skipped: %v", missed, report.Skipped)
		}
	}
}

// WantObjection is [Repo.Judge] for a change that must be refused in the given
// words or, if there are none, accepted.
func (r *Repo) WantObjection(words string, files gittest.Files, remove ...string) {
	r.tb.Helper()
	if got := strings.Join(r.Judge(files, remove...), "\n"); !strings.Contains(got, words) || words == "" && got != "" {
		r.tb.Errorf("objections to %.300q: %q, want %q", fmt.Sprint(files), got, words)
	}
}
