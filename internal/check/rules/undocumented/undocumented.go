// Package undocumented reports code that has no documentation where a reader is sure to look for it.
package undocumented

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// The keys of findings. Those of modules end in a name or a directory.
const (
	keyReadme   = "readme"
	keyUnmapped = "unmapped "
	keyModule   = "module "
)

// Rule returns the rule UNDOCUMENTED. It is not DocsOnly, since a repair may add to modules.yaml.
func Rule() check.Rule {
	return check.Rule{
		Type:         "UNDOCUMENTED",
		Doc:          doc,
		Depth:        check.DepthDocs,
		Pure:         true,
		Thresholds:   map[string]int{"readme_files": 5},
		Template:     "TASK_create_doc",
		Subject:      "Add the missing documentation for {path}",
		Instructions: instructions,
		Scope:        func(string) []string { return []string{"**/*.md", "**/README.rst", chain.Manifest} },
		Run:          run,
		Repaired:     check.Judge(judge).Repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	t := pass.Tree
	files, err := t.Authored(ctx)
	if err != nil {
		return err
	}
	if lacksReadme(t) {
		// A change that adds code is not to blame for a README that nobody has written.
		missing := check.Finding{
			Path: "README.md", Line: 1, Key: keyReadme, Latent: lacksReadme,
			Message: "the repository has code and no README",
		}
		sources := len(slices.DeleteFunc(slices.Clone(files), func(f tree.File) bool { return !chain.IsSource(f.Path) }))
		// A few files explain themselves, and are not worth an agent's time unasked.
		if sources < pass.Thresholds["readme_files"] {
			missing.Tier = check.Advice
		}
		if sources > 0 {
			pass.Report(missing)
		}
	}
	err = pass.Each(ctx, isPackage, func(ctx context.Context, name string) error {
		ok, err := tree.DeriveText(ctx, t, name, "published "+path.Base(name), func(text []byte) (bool, error) {
			return published(name, text), nil
		})
		if ok && readme(t, path.Dir(name)) == "" {
			pass.Report(check.Finding{
				Tier: check.Advice, Path: name, Line: 1, Key: keyReadme,
				Message: "this package is published and has no README",
			})
		}
		return err
	})
	if err != nil {
		return err
	}
	return reportModules(ctx, pass)
}

func lacksReadme(t *tree.Tree) bool { return readme(t, ".", ".github", "docs") == "" }

// readme returns the first README that lies directly in one of the directories, or "".
func readme(t *tree.Tree, dirs ...string) string {
	for _, dir := range dirs {
		for _, f := range t.Under(dir) {
			base := path.Base(f.Path)
			if strings.EqualFold(base[:min(len(base), len("readme"))], "readme") && path.Dir(f.Path) == dir {
				return f.Path
			}
		}
	}
	return ""
}

var sample = lazy.New(`(?i)(?:^|/)_*(?:example|sample|demo|template|bench|e2e|fuzz)[^/]*/`)

func isPackage(name string) bool {
	base := path.Base(name)
	isManifest := base == "package.json" || base == "Cargo.toml" || base == "pyproject.toml"
	return isManifest && base != name && !tree.IsTest(name) && !sample.MatchString(name)
}

var (
	described = lazy.New(`(?m)^description\s*=`)
	withheld  = lazy.New(`(?m)^(?:publish\s*=\s*(?:false|\[\s*\])|(?:publish|readme)\.workspace|readme\s*=|dynamic\s*=.*readme)|Private ::`)
)

// published reports whether a manifest is made for a registry, and names no README elsewhere.
func published(name string, src []byte) bool {
	if path.Base(name) != "package.json" {
		return described.Match(src) && bytes.Contains(src, []byte("license")) && !withheld.Match(src)
	}
	var p struct {
		Name, Version            string
		Private                  bool
		Files, PublishConfig, OS json.RawMessage
	}
	// A package for one operating system only carries another's binary.
	return json.Unmarshal(src, &p) == nil &&
		p.Name != "" && p.Version != "" && !p.Private && p.OS == nil && (p.Files != nil || p.PublishConfig != nil)
}

func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	reasons := make([]string, len(findings))
	for i, f := range findings {
		var err error
		if f.Key != keyReadme {
			reasons[i], err = judgeModule(ctx, base, head, f)
		} else if name := readme(head, path.Dir(f.Path)); name == "" {
			reasons[i] = "there is still no README"
		} else {
			reasons[i], err = judgeDocs(ctx, base, head, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return reasons, nil
}

func judgeDocs(ctx context.Context, base, head *tree.Tree, name string) (string, error) {
	why, err := link.Thin(ctx, base, head, name)
	if why == "" {
		return "", err
	}
	return name + " " + why, err
}
