package git

import (
	"bufio"
	"bytes"
	"context"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Offline returns a copy of r whose commands fail, in a partial clone, rather
// than fetch an object. The variables outrank any protocol the user has allowed.
func (r *Repo) Offline() *Repo {
	return r.WithConfig("protocol.allow=never").WithEnv("GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1")
}

// Partial reports whether r is a partial clone, from which objects may be missing.
func (r *Repo) Partial(ctx context.Context) (bool, error) {
	_, err := r.Run(ctx, "config", "--get-regexp", `^(extensions\.partialclone|remote\..*\.promisor)$`)
	if Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Missing lists the objects of a commit's tree that a partial clone lacks.
func (r *Repo) Missing(ctx context.Context, commit string) (map[string]bool, error) {
	out, err := r.Run(ctx, "rev-list", "--objects", "--no-walk", "--no-object-names", "--missing=print", commit, "--")
	missing := map[string]bool{}
	for id := range strings.FieldsSeq(string(out)) {
		if id, ok := strings.CutPrefix(id, "?"); ok {
			missing[id] = true
		}
	}
	return missing, err
}

// Log calls visit for each file changed by the commits in a range, parents
// first. Merges are left out, and a rename is a removal and an addition.
func (r *Repo) Log(ctx context.Context, revisions string, visit func(commit string, c Change)) error {
	// A small cache of trees stays in the processor's own, and is faster than the default.
	cmd := r.WithConfig("core.deltaBaseCacheLimit=16m").WithEnv("GIT_FLUSH=0").Command(ctx, "log", "--format=%H", "--raw", "-z", "--no-abbrev", "--no-renames", "--root",
		"--no-merges", "--topo-order", "--reverse", revisions, "--")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fault.Outside("git", "cannot start git log: %w", err)
	}
	fields := bufio.NewReaderSize(out, 64<<10)
	next := func() string {
		field, _ := fields.ReadString(0) // Wait reports output that was cut short
		return strings.TrimSuffix(field, "\x00")
	}
	var commit string
	for field := next(); field != ""; field = next() {
		// Either a commit, or ":oldmode newmode oldobject newobject status" and then a path.
		if meta := strings.Fields(strings.TrimLeft(field, "\n:")); len(meta) == 5 {
			path := next()
			visit(commit, Change{Entry{path, meta[0], meta[2]}, Entry{path, meta[1], meta[3]}})
		} else {
			commit = strings.TrimSpace(field)
		}
	}
	if err := cmd.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fault.Outside("git", "%w", &Error{"log", cmd.ProcessState.ExitCode(), strings.TrimSpace(stderr.String())})
	}
	return nil
}

// Fork returns the last commit that two others reach by first parents, or "",
// and the commits that from has beyond it. Up to the fork, [Repo.Log] gives
// the histories of both in the same order.
func (r *Repo) Fork(ctx context.Context, from, to string) (fork string, beyond map[string]bool, err error) {
	out, err := r.Line(ctx, "rev-list", "--first-parent", "--exclude-first-parent-only", to, "^"+from, "--")
	if fork = to; err == nil && out != "" {
		fork, err = r.Resolve(ctx, out[strings.LastIndexByte(out, '\n')+1:]+"^")
	}
	if err != nil || fork == "" || fork == from {
		return fork, nil, err
	}
	out, err = r.Line(ctx, "rev-list", fork+".."+from, "--")
	beyond = map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		beyond[id] = true
	}
	return fork, beyond, err
}

// Follows reports whether a commit is known to descend from an older one with no merge in between.
func (r *Repo) Follows(ctx context.Context, commit, older string) bool {
	if ok, err := r.IsAncestor(ctx, older, commit); !ok || err != nil {
		return false
	}
	merge, err := r.Line(ctx, "rev-list", "--merges", "--max-count=1", older+".."+commit, "--")
	return err == nil && merge == ""
}

// Moves lists the files that a commit renamed. With exact it finds only those
// whose content is unchanged, for which git reads no blob.
func (r *Repo) Moves(ctx context.Context, commit string, exact bool) ([]Change, error) {
	find := "--find-renames"
	if exact {
		find += "=100%"
	}
	return r.diff(ctx, find, "--diff-filter=R", "--no-commit-id", commit)
}
