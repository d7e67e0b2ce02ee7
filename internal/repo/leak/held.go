package leak

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/proc"
)

// Held returns the secrets that a commit has in the names and contents of its files. It skips files
// above 4 MiB, unless their ids are among blobs. In a partial clone it fetches nothing.
func Held(ctx context.Context, repo *git.Repo, secrets proc.Masker, commit string, blobs ...string) (map[string]bool, error) {
	// The objects include the trees, which hold the names.
	listed, err := repo.Line(ctx, "rev-list", "--objects", "--no-object-names", "--missing=allow-any",
		"--filter=blob:limit=4m", commit+"^{tree}", "--")
	if err != nil {
		return nil, err
	}
	absent, err := repo.Missing(ctx, commit)
	if err != nil {
		return nil, err
	}
	objects := slices.DeleteFunc(append(strings.Fields(listed), blobs...), func(id string) bool { return absent[id] })
	held := map[string]bool{}
	err = repo.Stream(ctx, objects, func(_ string, content io.Reader) error {
		lines, err := secrets.Scan(content)
		for secret := range lines {
			held[secret] = true
		}
		return err
	})
	return held, err
}
