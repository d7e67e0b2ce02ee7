package java

import (
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/report/reporttest"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

func FuzzBuildOutput(f *testing.F) {
	repo := gittest.New(f)
	source := tree.NewSource(repo.Repo)
	defer source.Close()
	project, err := source.Commit(f.Context(), repo.Commit(gittest.Files{"pom.xml": ""}))
	if err != nil {
		f.Fatal(err)
	}
	files := script.NewFiles(f.Context(), project)
	f.Add("[INFO] --- surefire:3.2.5:test\n[ERROR] Failed to execute goal a:compile (b) on project core: no\n[ERROR] There are test failures")
	f.Add("> Task :a:test FROM-CACHE\nExecution failed for task ':a:compileJava'.\n> Compilation failed")
	f.Fuzz(func(t *testing.T, output string) {
		read := func(lines iter.Seq[string]) []report.Report {
			p := &toolchain.Probe{Files: files, Output: slices.Values(slices.Collect(lines)), Written: func(...string) []string { return nil }}
			return slices.Concat(readMaven(p), readGradle(p))
		}
		if reporttest.Check(t, output, read) && slices.ContainsFunc(strings.Split(output, "\n"), mavenCrash.MatchString) {
			t.Error("a run whose JVM crashed passed")
		}
	})
}
