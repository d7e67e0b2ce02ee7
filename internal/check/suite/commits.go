package suite

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
)

// A commit is one of the repository's past.
type commit struct {
	id, subject string
	parents     []string
	made        time.Time
}

func (c commit) String() string {
	return fmt.Sprintf("%s (%q)", git.Short(c.id), display.OneLine(c.subject))
}

// log lists commits as `git log` does with some arguments, the latest first.
func (s *study) log(ctx context.Context, args ...string) ([]commit, error) {
	command := []string{"log", "-z", "--no-show-signature", "--format=%H%n%P%n%ct%n%s"}
	records, err := s.Repo.List(ctx, slices.Concat(command, args, []string{"--"})...)
	var commits []commit
	for _, record := range records {
		fields := strings.SplitN(record, "\n", 4)
		if len(fields) < 4 {
			return nil, fmt.Errorf("git log printed %q", record)
		}
		seconds, _ := strconv.ParseInt(fields[2], 10, 64) // a commit with no time counts as old
		commits = append(commits, commit{id: fields[0], parents: strings.Fields(fields[1]), made: time.Unix(seconds, 0), subject: fields[3]})
	}
	return commits, err
}
