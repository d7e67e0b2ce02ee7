package capability

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/memo"
)

// maxCached is the number of results that a clone keeps.
const maxCached = 64

// A cached finding has the fields that a [check.Finding] leaves out of its JSON.
type cached struct {
	Finding    check.Finding
	Key, Class string
	Unparsed   bool
}

func (s *Set) cacheDir() string { return s.workspaces.Path("findings") }

// cacheable reports whether an earlier process's answer to a query will do. A schedule
// or an event is there to look again, unless the check is a linter that reads nothing but files.
func (q query) cacheable() bool {
	looksAgain := strings.HasPrefix(q.call.Trigger, "cron.") || strings.HasPrefix(q.call.Trigger, "event.")
	return q.recall && q.check.cache && !looksAgain
}

// cacheFile returns the file for the answer to a query on a commit's files, with the tools that this machine has now.
func (s *Set) cacheFile(ctx context.Context, q query, commit string) (string, error) {
	files, err := s.repo.Tree(ctx, commit)
	text := fmt.Sprintf("%s %s %q %q %s %s", thisBuild(), files, q.call, q.about, q.check.owner.digest(), s.lab.Conditions())
	return filepath.Join(s.cacheDir(), fmt.Sprintf("%x", sha256.Sum256([]byte(text)))), err
}

// thisBuild tells this dojo from another, which may read the same output differently.
func thisBuild() string {
	program, _ := os.Executable() // then it cannot be found either
	info, err := os.Stat(program)
	if err != nil {
		return fmt.Sprint("process ", os.Getpid())
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func readCached(file string) (got result, found bool) {
	entries, found := memo.Load[[]cached](file)
	if !found {
		return result{}, false
	}
	for _, e := range entries {
		e.Finding.Key, e.Finding.Class, e.Finding.Unparsed = e.Key, e.Class, e.Unparsed
		got.findings = append(got.findings, e.Finding)
	}
	now := time.Now()
	_ = os.Chtimes(file, now, now) // this only decides which entry goes first
	return got, true
}

// writeCached keeps a result. If that fails, the next run is only slower.
func writeCached(file string, got result) {
	entries := []cached{}
	for _, f := range got.findings {
		entries = append(entries, cached{f, f.Key, f.Class, f.Unparsed})
	}
	if memo.Store(file, entries) == nil {
		memo.KeepNewest(filepath.Dir(file), maxCached)
	}
}
