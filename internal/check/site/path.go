package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// ResolvePath follows a reference that is a plain path, as a marker's and those
// of reStructuredText are. From is the directory that a dead one starts from.
func (m *Map) ResolvePath(ctx context.Context, file string, ref markdown.Link) (target Target, from string, err error) {
	dest := strings.TrimPrefix(ref.Dest, "~")
	madeBySphinx := ref.Text == "doc" && slices.Contains([]string{"genindex", "modindex", "search"}, path.Base(dest))
	if madeBySphinx || strings.ContainsAny(dest, ":<>{}|$%!\\") {
		return Target{}, "", nil
	}
	origins := m.origins(file, dest)
	for _, dir := range origins {
		name := path.Join(dir, dest)
		if stem, anyFormat := strings.CutSuffix(name, ".*"); anyFormat || ref.Text == "doc" {
			name = stem + ".rst"
			for _, f := range m.tree.Under(path.Dir(stem)) {
				if strings.TrimSuffix(f.Path, path.Ext(f.Path)) == stem {
					name = f.Path
				}
			}
		}
		found := m.first(name)
		if found.State == Live || found.State == Unknown && from == "" {
			return found, dir, nil
		}
		if ignored, err := m.tree.Ignored(ctx, name); ignored || err != nil {
			return Target{}, "", err
		}
		if from == "" {
			target, from = found, dir
		}
	}
	return target, from, nil
}

// origins lists the directories that a path may start from, the likeliest first.
func (m *Map) origins(file, dest string) []string {
	var above []string
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		above = append(above, dir)
	}
	if path.Ext(file) != ".rst" {
		if strings.HasPrefix(dest, "./") || strings.HasPrefix(dest, "../") {
			return above
		}
		return append([]string{"."}, above...)
	}
	// Sphinx roots paths at conf.py, and reads those of an included file from the page that includes it.
	roots, _ := tree.Once(m.tree, "sphinx roots", func() (roots []string, _ error) {
		for _, f := range m.tree.Files() {
			if path.Base(f.Path) == "conf.py" {
				roots = append(roots, path.Dir(f.Path))
			}
		}
		return roots, nil
	})
	if !path.IsAbs(dest) {
		return append(above, roots...)
	}
	own := slices.DeleteFunc(slices.Clone(above), func(dir string) bool { return !slices.Contains(roots, dir) })
	if len(own) == 0 {
		return nil
	}
	return append(own, above...)
}
