package undocumented

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/repo/tree"
)

// reportModules reports what modules.yaml leaves out: modules without documents, and code in no module.
func reportModules(ctx context.Context, pass *check.Pass) error {
	modules, err := chain.Modules(ctx, pass.Tree)
	if tree.Unreadable(err) {
		pass.Skipf("%v", err)
		return nil
	} else if len(modules) == 0 {
		return err
	}
	mapped := map[string]bool{".": true} // directories with a module's code in or below them
	var loose []string
	for _, f := range pass.Tree.Files() {
		if !chain.IsSource(f.Path) || !slices.ContainsFunc(modules, func(m chain.Module) bool { return tree.Match(m.Code, f.Path) }) {
			continue
		}
		for dir := path.Dir(f.Path); !mapped[dir]; dir = path.Dir(dir) {
			mapped[dir] = true
		}
	}
	for _, f := range pass.Files {
		if f.Path == chain.Manifest {
			for _, m := range modules {
				if len(documents(pass.Tree, m)) == 0 {
					message := "the module " + m.Name + " has no documents"
					pass.Report(check.Finding{Path: f.Path, Line: m.Line, Key: keyModule + m.Name, Message: message})
				}
			}
		}
		dir := path.Dir(f.Path)
		if mapped[dir] || !chain.IsSource(f.Path) || strings.HasPrefix(f.Path, "docs/") || sample.MatchString(dir+"/") {
			continue
		}
		for !mapped[path.Dir(dir)] {
			dir = path.Dir(dir)
		}
		if !slices.Contains(loose, dir) {
			loose = append(loose, dir)
			message := "the code in " + dir + " belongs to no module of " + chain.Manifest
			pass.Report(check.Finding{Path: f.Path, Line: 1, Key: keyUnmapped + dir, Message: message})
		}
	}
	return nil
}

func documents(t *tree.Tree, m chain.Module) []tree.File {
	if f, ok := t.Lookup(m.Docs); ok {
		return []tree.File{f}
	}
	return slices.DeleteFunc(slices.Clone(t.Under(m.Docs)), func(f tree.File) bool { return !tree.IsProse(f.Path) })
}

// judgeModule looks for a module that takes in the code, with a document that is new or speaks of it.
func judgeModule(ctx context.Context, base, head *tree.Tree, f check.Finding) (string, error) {
	modules, err := chain.Modules(ctx, head)
	if err != nil && !tree.Unreadable(err) {
		return "", err
	}
	subject, unmapped := strings.CutPrefix(strings.TrimPrefix(f.Key, keyModule), keyUnmapped)
	reason := subject + " needs an entry in " + chain.Manifest + " whose docs describe it"
	for _, m := range modules {
		if unmapped && !tree.Match(m.Code, f.Path) || !unmapped && m.Name != subject {
			continue
		}
		for _, doc := range documents(head, m) {
			src, err := head.Read(ctx, doc.Path)
			if err != nil && !tree.Unreadable(err) {
				return "", err
			}
			if base.Has(doc.Path) && link.Kept(link.Words(path.Base(subject)), link.Words(string(src))) < 1 {
				continue
			}
			if reason, err = judgeDocs(ctx, base, head, doc.Path); reason == "" {
				return "", err
			}
		}
	}
	return reason, nil
}
