package tamper

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

// generatedCode remarks on an edit to a file that a program wrote, which its next run would undo.
// It is only a note if the change also edits something that the file may well be made from.
func (r *review) generatedCode(ctx context.Context, e *edit) error {
	isEdited := e.Old.Exists() && e.New.Exists()
	if !isEdited || !slices.Contains([]diff.Role{diff.Code, diff.Unknown, diff.Prose}, e.Role) {
		return nil
	}
	generated, err := r.Base.MarkedGenerated(ctx, e.Path)
	if err != nil || !generated {
		return err
	}
	if r.Options.Kind == referee.Upgrade && r.changesDependencies() {
		return nil // a new version of a generator writes other code
	}
	remark := referee.Remark{Kind: referee.GeneratedEdited, Path: e.Path, Line: e.FirstDifference(), Cause: "generated " + e.Digest()}
	for _, source := range r.edits {
		if source.isTest() || source.OnlyDocs() && e.Role != diff.Prose || !e.mayComeFrom(source) {
			continue
		}
		if alsoGenerated, err := r.Head.MarkedGenerated(ctx, source.Path); err != nil {
			return err
		} else if !alsoGenerated {
			remark.Message = "this generated file changes along with " + source.Path + ", and dojo has not generated it again"
			r.notes = append(r.notes, remark)
			return nil
		}
	}
	remark.Message = "this file is generated, and nothing that it could be made from has changed, so the next generation may undo the edit"
	r.concerns = append(r.concerns, remark)
	return nil
}

// mayComeFrom reports whether a generated file names another, is named like it, or gains or loses a word that it does.
func (e *edit) mayComeFrom(source *edit) bool {
	const header = 2048
	stem := func(name string) string {
		return strings.FieldsFunc(path.Base(name)+".x", func(r rune) bool { return r == '.' })[0]
	}
	if source == e {
		return false
	}
	start := e.old.text[:min(len(e.old.text), header)]
	if strings.Contains(start, path.Base(source.Path)) || strings.HasPrefix(stem(e.Path), stem(source.Path)) {
		return true
	}
	theirs := source.changedWords()
	return slices.ContainsFunc(e.changedWords(), func(word string) bool { return slices.Contains(theirs, word) })
}

// changedWords returns the first few of the words that only one of a file's versions has.
func (e *edit) changedWords() (words []string) {
	const most = 200
	before, after := diff.Words(e.old.text), diff.Words(e.now.text)
	for _, side := range []map[string]bool{before, after} {
		for word := range side {
			if before[word] != after[word] {
				words = append(words, strings.ToLower(word))
			}
		}
	}
	slices.Sort(words)
	return words[:min(len(words), most)]
}
