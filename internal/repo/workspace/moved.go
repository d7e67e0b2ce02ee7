package workspace

import (
	"context"
	"os"
	"strings"

	"github.com/dojo/dojo/internal/repo/limit"
)

// moved picks out the files whose content the index had at a path that has changed: those that were renamed,
// or only have another mode. It stores nothing, and reads only files of the sizes that those paths held.
func (v *inventory) moved(ctx context.Context, files []limit.File) (map[string]bool, error) {
	changed := map[string]bool{}
	for _, name := range v.gone {
		changed[name] = true
	}
	for _, f := range files {
		changed[f.Path] = f.Edited
	}
	var objects []string
	for _, entry := range v.tracked {
		if changed[entry.Path] && entry.Regular() {
			objects = append(objects, entry.Object)
		}
	}
	sizes, err := v.repo.Sizes(ctx, objects)
	if err != nil {
		return nil, err
	}
	// freed counts the paths that each object has left, and triesLeft how many more files of each size are worth hashing.
	freed, triesLeft := map[string]int{}, map[int64]int{}
	for _, object := range objects {
		freed[object]++
		// New files may happen to have the size of one that moved, so a few more are tried.
		triesLeft[sizes[object]] += 4
	}

	var candidates []string
	for _, f := range files {
		if triesLeft[f.Bytes] > 0 && v.canHash(f.Path) {
			triesLeft[f.Bytes]--
			candidates = append(candidates, f.Path)
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	out, err := v.repo.Feed(ctx, []byte("./"+strings.Join(candidates, "\n./")+"\n"), "hash-object", "--stdin-paths")
	if err != nil {
		return nil, err
	}
	moved := map[string]bool{}
	for i, object := range strings.Fields(string(out)) {
		if freed[object] > 0 {
			freed[object]--
			moved[candidates[i]] = true
		}
	}
	return moved, nil
}

// canHash reports whether a path is an ordinary file, with a name that git can be given on a line.
func (v *inventory) canHash(name string) bool {
	info, err := os.Lstat(v.file(name))
	return err == nil && info.Mode().IsRegular() && !strings.ContainsAny(name, "\r\n")
}
