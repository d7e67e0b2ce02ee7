package git

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/sys/inorder"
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

// commitsPerProcess is enough for git's start, and its empty cache of trees, to cost little.
const commitsPerProcess = 2000

// Log calls visit for each file changed by the commits in a range, parents
// first. Merges are left out, and a rename is a removal and an addition.
func (r *Repo) Log(ctx context.Context, revisions string, visit func(commit string, c Change)) error {
	listed, err := r.Line(ctx, "rev-list", "--no-merges", "--topo-order", "--reverse", revisions, "--")
	if err != nil {
		return err
	}
	// Comparing trees is most of the work, and one git does it on one core.
	// A small cache of trees stays in the processor's own, and is faster than the default.
	differ := r.WithConfig("core.deltaBaseCacheLimit=16m").WithEnv("GIT_FLUSH=0")
	diff := func(ctx context.Context, commits []string) ([]byte, error) {
		input := []byte(strings.Join(commits, "\n") + "\n")
		return differ.Feed(ctx, input, "diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames")
	}
	return inorder.Batches(ctx, strings.Fields(listed), commitsPerProcess, diff, func(out []byte) {
		visitChanges(Split(out), visit)
	})
}

// visitChanges reads git's raw format. A field is either the line of a commit,
// or ":oldmode newmode oldobject newobject status", which a path follows.
func visitChanges(fields []string, visit func(commit string, c Change)) {
	var commit string
	for i := 0; i < len(fields); i++ {
		line, isChange := strings.CutPrefix(strings.TrimLeft(fields[i], "\n"), ":")
		if !isChange {
			commit = line
			continue
		}
		i++
		meta, path := strings.Fields(line), fields[i]
		visit(commit, Change{Entry{path, meta[0], meta[2]}, Entry{path, meta[1], meta[3]}})
	}
}

// Fork returns the last commit that two others reach by first parents, or "",
// and the commits that from has beyond it. Up to the fork, [Repo.Log] gives
// the histories of both in the same order.
func (r *Repo) Fork(ctx context.Context, from, to string) (fork string, beyond map[string]bool, err error) {
	out, err := r.Line(ctx, "rev-list", "--first-parent", "--exclude-first-parent-only", to, "^"+from, "--")
	fork = to
	if err == nil && out != "" {
		oldest := out[strings.LastIndexByte(out, '\n')+1:]
		fork, err = r.Resolve(ctx, oldest+"^")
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
