package agent

import (
	"embed"
	"fmt"
	"strings"
	"text/template"
)

//go:embed prompts
var prompts embed.FS

// A Brief is everything that an agent is told about a task.
type Brief struct {
	Posture, Title string
	Findings       []string
	Instructions   string
	DocsToRead     []string

	DocsOnly, AllowTestChanges bool
	Paths                      []string
	Acceptance                 string
	Commands                   []string

	// Guides are the repository's instruction files, and Notes what has been said about this task and ones like it.
	Guides, Notes []Passage
	// Worktree is the checkout's path if the agent came for the task through MCP, and so does not stand there.
	Worktree string
	// Resumed means that the checkout holds earlier work on the task.
	Resumed bool
	// Feedback is the referee's reason for refusing the last attempt.
	Feedback string
}

// A Passage is quoted text and where it comes from.
type Passage struct{ Source, Text string }

// Write fills in the request's System, Prompt and Followup.
func (b Brief) Write(req *Request) error {
	stance, err := prompts.ReadFile("prompts/postures/" + b.Posture + ".md")
	if err != nil {
		return fmt.Errorf("there is no posture %q: %w", b.Posture, err)
	}
	pages, err := template.New("").Funcs(template.FuncMap{"quote": Quote, "join": strings.Join}).ParseFS(prompts, "prompts/*.md")
	if err != nil {
		return err
	}
	data := struct {
		Brief
		Stance string
	}{b, strings.TrimSpace(string(stance))}
	for name, text := range map[string]*string{"system.md": &req.System, "task.md": &req.Prompt, "feedback.md": &req.Followup} {
		var page strings.Builder
		if err := pages.ExecuteTemplate(&page, name, data); err != nil {
			return err
		}
		*text = page.String()
	}
	return nil
}

// Quote fences text in Markdown so that nothing in it can close the fence.
func Quote(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence
}

// Blocked returns the reason if the agent's final message ends with the honest exit.
func Blocked(final string) (reason string, ok bool) {
	final = strings.TrimSpace(final)
	last := final[strings.LastIndexByte(final, '\n')+1:]
	// Models like to set such a line in bold or as code.
	plain := strings.TrimLeft(last, " \t*_`")
	if reason, ok = strings.CutPrefix(plain, "BLOCKED:"); !ok {
		return "", false
	}
	if plain != strings.TrimSpace(last) {
		reason = strings.Trim(reason, " *_`")
	}
	if reason = strings.TrimSpace(reason); reason == "" {
		reason = "the agent gave no reason"
	}
	return reason, true
}
