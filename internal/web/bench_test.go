package web_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// BenchmarkLargeHistory times the real program on 10,000 tasks and 100,000 moments.
func BenchmarkLargeHistory(b *testing.B) {
	s := newSite(b, gittest.Files{"README.md": strings.Repeat("[Guide](gone.md)\n", 100)})
	commit := s.repo.Commit(gittest.Files{"README.md": strings.Repeat("[Guide](still-gone.md)\n", 100)})
	s.dojo = filepath.Join(b.TempDir(), "dojo")
	s.check(exec.CommandContext(b.Context(), "go", "build", "-o", s.dojo, "../../cmd/dojo").Run())
	s.ask("Make the database", "true")
	s.run("init", "tides")
	s.run("tool", "dojo_save_artifact", `{"filename": "spec.md", "outputDir": "specs", "content": "`+strings.Repeat(`## Part\n\nSome *words*.\n\n`, 200)+`"}`)
	for i := range 20 {
		s.run("tool", "dojo_update_state", fmt.Sprintf(`{"addTrack": {"id": "t%d", "name": "Track"}}`, i))
		s.run("think", "What are my options?")
	}
	session := parse[reply](b, s.run("think", "--continue", "Help me focus")).SessionID

	rows, err := os.ReadFile("testdata/large.sql")
	s.check(err)
	database, err := sql.Open("sqlite", filepath.Join(s.repo.Common, "dojo", "dojo.db"))
	s.check(err)
	_, err = database.ExecContext(b.Context(), "DELETE FROM tasks;"+strings.NewReplacer(":now", fmt.Sprint(time.Now().UnixMilli()), ":commit", "'"+commit+"'").Replace(string(rows)))
	s.check(err)
	var id string
	s.check(database.QueryRowContext(b.Context(), "SELECT id FROM tasks WHERE seq = 5000").Scan(&id))
	s.check(database.Close())

	for _, args := range []string{"status", "status --json", "task list", "task list --limit 100", "task list --limit 100 --json", "task list --json"} {
		measure(b, "dojo "+args, os.Getpid(), func() { s.check(s.command(strings.Fields(args)...).Run()) })
	}
	s.serve().want(http.StatusOK, "GET /api/findings", "")
	for _, page := range [][2]string{
		{"home", "/"}, {"review", "/review/" + id}, {"work", "/work"}, {"work, last page", "/work?offset=9950"}, {"work, filtered", "/work?status=failed&type=doc_link_integrity"},
		{"task", "/tasks/" + id}, {"health", "/health"}, {"health, 90 days", "/health?days=90"}, {"projects", "/projects"}, {"think", "/think/" + session},
		{"api tasks", "/api/tasks"}, {"metrics", "/metrics"},
	} {
		measure(b, page[0], s.pid, func() { s.want(http.StatusOK, "GET "+page[1], "") })
	}
}

// measure reports the median and the fastest run, which a busy machine distorts less than the mean,
// and the processor time of a process and its children.
func measure(b *testing.B, name string, pid int, do func()) {
	b.Run(name, func(b *testing.B) {
		var times []time.Duration
		before := processorTime(pid)
		for b.Loop() {
			start := time.Now()
			do()
			times = append(times, time.Since(start))
		}
		if spent := processorTime(pid) - before; spent > 0 {
			b.ReportMetric(spent.Seconds()*1e3/float64(len(times)), "cpu-ms")
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms")
		b.ReportMetric(times[0].Seconds()*1e3, "fastest-ms")
	})
}

// processorTime returns what a process and its ended children have used, or 0 on a system with no /proc.
func processorTime(pid int) (total time.Duration) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0
	}
	// After the command's name, these fields are utime, stime, cutime and cstime, in hundredths of a second.
	for _, field := range strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))[11:15] {
		ticks, _ := strconv.Atoi(field) // the kernel writes numbers
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}
