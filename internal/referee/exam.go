package referee

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// ExamGate is the name of the gate that runs an exam.
const ExamGate = "exam"

// An Exam is the tests that a second agent wrote from the request and the base alone.
type Exam struct {
	Examiner string     `json:"examiner"`
	Files    []ExamFile `json:"files"`
	// Summary is in the examiner's own words.
	Summary string `json:"summary"`
	// Missing says why there are no files, if there are none.
	Missing string `json:"missing"`
	// Blind means that a sandbox kept the examiner and the author from each other's work.
	Blind bool `json:"blind"`
}

// An Examiner has an exam written on a base.
type Examiner func(ctx context.Context, base *tree.Tree) (Exam, error)

// An ExamFile is a new file of tests, or of their data.
type ExamFile struct {
	Path       string `json:"path"`
	Content    string `json:"content"`
	Executable bool   `json:"executable"`
}

// NoExam returns an exam with no files, for a reason.
func NoExam(examiner, why string) Exam {
	return Exam{Examiner: examiner, Files: []ExamFile{}, Missing: why}
}

// Overlay returns the files in the form that the lab takes.
func (e Exam) Overlay() map[string]workspace.File {
	overlay := map[string]workspace.File{}
	for _, f := range e.Files {
		overlay[f.Path] = workspace.File{Content: []byte(f.Content), Executable: f.Executable}
	}
	return overlay
}

// Exam returns what the exam gate said.
func (r Receipt) Exam() Ruling {
	for _, g := range r.Gates {
		if g.Name == ExamGate {
			return g
		}
	}
	return Ruling{Name: ExamGate, Result: Skip, Detail: "not examined"}
}

// Sealed returns the receipt as the change's author may see it: with no more of the exam than [Receipt.Shown].
func (r Receipt) Sealed() Receipt {
	r.Concerns = slices.DeleteFunc(slices.Clone(r.Concerns), func(c Remark) bool { return c.Kind == ExamFailed })
	r.Doubt = r.Concern()
	return r
}
