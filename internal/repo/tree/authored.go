package tree

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// Authored lists the ordinary files that, going by their paths and linguist
// attributes, are not vendored, generated, fixtures or playgrounds. It reads
// none of them: [Tree.Generated] tells the rest by their headers, and is asked
// only about files that matter. The caller must not change the list.
func (t *Tree) Authored(ctx context.Context) ([]File, error) {
	return Once(t, "authored", func() ([]File, error) {
		attrs, err := t.patterns(ctx, ".gitattributes", parseAttributes)
		var dir folder
		return slices.DeleteFunc(slices.Clone(t.files), func(f File) bool {
			if name := dirOf(f.Path); name != dir.name {
				dir = folder{name, isVendored(f.Path), inOutput(f.Path), inSamples(f.Path)}
			}
			vendored, given := attrs.attribute(f.Path, "linguist-vendored")
			if !given {
				vendored = dir.vendored
			}
			generated, given := attrs.attribute(f.Path, "linguist-generated")
			if !given {
				generated = dir.output || HasOutputName(f.Path)
			}
			return !f.Regular() || vendored || generated || dir.samples || isTestInput(f.Path)
		}), err
	})
}

// A folder is what a directory's path says of all its files.
type folder struct {
	name                      string
	vendored, output, samples bool
}

func isVendored(name string) bool {
	return inDir(name, "vendor", "vendored", "_vendor", "node_modules", "bower_components", "third_party", "third-party",
		"thirdparty", "3rdparty", "Godeps", "Pods", ".yarn", "site-packages")
}

func isOutput(name string) bool { return inOutput(name) || HasOutputName(name) }

func inOutput(name string) bool { return inDir(name, "dist", "_site", "generated", "__generated__") }

// HasOutputName reports whether a file is named as minified and generated ones are.
func HasOutputName(name string) bool {
	base := path.Base(name)
	marks := []string{".min.", ".pb.", "_pb2.", ".generated.", "-generated.", "_generated."}
	return base == "pnpm-lock.yaml" || slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(base, mark) })
}

func inSamples(name string) bool { return IsFixture(name) || inDir(name, "playground", "playgrounds") }

// isTestInput covers the documents that tests take as input.
func isTestInput(name string) bool {
	return IsProse(name) && inDir(name, "test", "tests", "__tests__", "testsuite") && !inDir(name, "doc", "docs") && !IsGuide(name)
}

// generatedHeader matches a comment, or a first line of prose, in which a file says that a program wrote it.
var generatedHeader = lazy.New(`(?im)^\W*(?:@generated\b|code generated\b|do not (?:edit|modify)(?: this file|\W*$|.*\bgenerated)` +
	`|(?:(?:note|warning)\W+)?(?:this (?:\w+ ){1,2}(?:is|was|has been) )?(?:auto-?|automatically |machine[- ])generated` +
	`(?: (?:by|from|with|file|code)\b|[^\w\s]|\s*$)` +
	`|(?:(?:note|warning)\W+)?this (?:file|page|document|code) (?:is|was|has been) generated\b` +
	`|generated (?:by|from|with)\b.*\bdo not (?:edit|modify))`)

// partlyGenerated matches the markers of tools that keep one section of a written page up to date.
var partlyGenerated = lazy.New(`(?i)doctoc|\btoc\b|this section|:start|-start\b`)

// SaysGenerated reports whether the first lines of some content say that a program wrote it.
func SaysGenerated(content []byte) bool {
	const headerLines, headerBytes = 25, 2048
	lines := bytes.SplitN(content[:min(len(content), headerBytes)], []byte("\n"), headerLines+1)
	return slices.ContainsFunc(lines[:min(len(lines), headerLines)], func(line []byte) bool {
		heading := bytes.HasPrefix(line, []byte("##"))
		return !heading && generatedHeader.Match(line) && !partlyGenerated.Match(line)
	})
}

// Generated reports whether a file's first lines say that a program wrote it.
func (t *Tree) Generated(ctx context.Context, name string) (bool, error) {
	generated, err := Derive(ctx, t, name, "generated", func(content []byte) (bool, error) { return SaysGenerated(content), nil })
	if Unreadable(err) {
		return false, nil
	}
	if err != nil || !generated {
		return false, err
	}
	attrs, err := t.patterns(ctx, ".gitattributes", parseAttributes)
	on, given := attrs.attribute(name, "linguist-generated")
	return on || !given, err
}

// MarkedGenerated reports whether a file is said to be generated, by its first lines or by its linguist attribute.
func (t *Tree) MarkedGenerated(ctx context.Context, name string) (bool, error) {
	attrs, err := t.patterns(ctx, ".gitattributes", parseAttributes)
	if on, given := attrs.attribute(name, "linguist-generated"); given || err != nil {
		return on, err
	}
	return t.Generated(ctx, name)
}
