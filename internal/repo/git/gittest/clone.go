package gittest

import "github.com/dojo/dojo/internal/repo/git"

// Clone clones the repository as over a network, so that flags for a shallow or partial clone take effect.
func (r *Repo) Clone(flags ...string) *Repo {
	r.tb.Helper()
	dir := r.tb.TempDir()
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Git(append(append([]string{"clone", "--quiet"}, flags...), "file://"+r.Root, dir)...)
	repo, err := git.Open(r.tb.Context(), dir, r.Env())
	if err != nil {
		r.tb.Fatal(err)
	}
	return &Repo{repo, r.tb}
}
