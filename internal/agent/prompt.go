package agent

import (
	"cmp"
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/sys/display"
)

//go:embed prompts
var prompts embed.FS

// IssueCaution is what follows the quoted text of an issue, wherever a model reads it.
//
//go:embed prompts/issue.md
var IssueCaution string

// A Brief is everything that an agent is told about a task.
type Brief struct {
	Posture, Title, Body string
	// FromIssue means that the title and the body are an issue's, which anybody may have written.
	FromIssue bool
	// Kind names the sort of work, whose proof the agent is told how to supply.
	Kind     string
	Findings []string
	// Experiment means that a repair is proven by the tests, as a request of its Kind is, and not by running the check again.
	Experiment   bool
	Instructions string
	DocsToRead   []string

	DocsOnly, AllowTestChanges bool
	Paths                      []string
	// AcceptanceOutput is what the acceptance command printed on the base, if it failed there.
	Acceptance, AcceptanceOutput string
	Commands                     []string

	// Guides are the repository's instruction files, and Notes what has been said about this task and ones like it.
	Guides, Notes []Passage
	// Worktree is the checkout's path for an agent that claimed the task through MCP, and so was not started there.
	Worktree string
	// Resumed means that the checkout holds earlier work on the task.
	Resumed bool
	// Feedback is the referee's reason for refusing the last attempt.
	Feedback string
	// Disputable means that the agent may stand by all that the referee objects to.
	Disputable bool
	// Unproven is what the last attempt lacked, if it passed without its proof, and Advice how to supply that.
	Unproven, Advice string
	// Exam is the one test of an exam that an earlier attempt failed.
	Exam string
}

// A Passage is quoted text and where it comes from.
type Passage struct{ Source, Text string }

// Write fills in the request's System, Prompt and Followup.
func (b Brief) Write(req *Request) error {
	stance, err := prompts.ReadFile("prompts/postures/" + b.Posture + ".md")
	if err != nil {
		return fmt.Errorf("there is no posture %q: %w", b.Posture, err)
	}
	method, err := prompts.ReadFile("prompts/kinds/" + cmp.Or(b.Kind, "change") + ".md")
	if err != nil {
		return fmt.Errorf("there is no kind of work %q: %w", b.Kind, err)
	}
	data := briefData{b, strings.TrimSpace(string(stance)), strings.TrimSpace(string(method))}
	return data.fill(map[string]*string{"system.md": &req.System, "task.md": &req.Prompt, "feedback.md": &req.Followup})
}

// WriteForExaminer fills in the System and Prompt of an examiner, who hears only what was asked and how tests are run.
func (b Brief) WriteForExaminer(req *Request) error {
	return briefData{Brief: b}.fill(map[string]*string{"examiner.md": &req.System, "request.md": &req.Prompt})
}

// briefData is what the templates are given.
type briefData struct {
	Brief
	Stance, Method string
}

// fill sets each text to the page that the template of its name makes.
func (d briefData) fill(texts map[string]*string) error {
	funcs := template.FuncMap{"quote": display.Fence, "join": strings.Join}
	pages, err := template.New("").Funcs(funcs).ParseFS(prompts, "prompts/*.md")
	if err != nil {
		return err
	}
	for name, text := range texts {
		var page strings.Builder
		if err := pages.ExecuteTemplate(&page, name, d); err != nil {
			return err
		}
		*text = page.String()
	}
	return nil
}
