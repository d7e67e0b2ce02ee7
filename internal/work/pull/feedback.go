package pull

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// command begins a comment that is meant for the agent. Other comments are talk among people, and cost nothing.
const command = "/dojo"

// A feedback is one reason to revise a pull request.
type feedback struct {
	// key tells it from all other feedback, gist is for the user, and text for the agent.
	key, gist, text string
	isConflict      bool
}

// reworkFor returns what sends a task back with some feedback.
// Text is masked before it is cut, since half a secret is not recognised.
func reworkFor(news []feedback, mask func(string) string) task.Rework {
	const mostText = 20_000
	r := task.Rework{OnlyConflict: true}
	var gists, texts []string
	for _, n := range news {
		if n.key != "" {
			r.Heard = append(r.Heard, n.key)
		}
		gists = append(gists, mask(display.OneLine(n.gist)))
		texts = append(texts, display.Cut(mask(display.Drop(n.text)), mostText))
		r.OnlyConflict = r.OnlyConflict && n.isConflict
	}
	r.Reason = display.Cut("its pull request came back: "+strings.Join(gists, "; "), 500)
	r.Evidence = strings.Join(texts, "\n\n")
	return r
}

// A feedbackReader gathers the feedback on a pull request that its task has not been given yet.
type feedbackReader struct {
	forge *forge.Forge
	task  task.Task
	pull  forge.Pull
	mask  func(string) string

	news []feedback
	// ignored holds the keys of what is empty, or comes from someone without write access.
	ignored []string
}

func (r *feedbackReader) isKnown(key string) bool { return slices.Contains(r.task.Proposal.Heard, key) }

func reviewKey(r forge.Review) string   { return fmt.Sprint("review ", r.ID) }
func commentKey(c forge.Comment) string { return fmt.Sprint("comment ", c.ID) }

func (r *feedbackReader) reviews(ctx context.Context) error {
	reviews, err := r.forge.OpenReviews(ctx, r.pull.Number)
	for _, review := range reviews {
		if !r.isKnown(reviewKey(review)) {
			err = errors.Join(err, r.review(ctx, review))
		}
	}
	return err
}

func (r *feedbackReader) review(ctx context.Context, review forge.Review) error {
	writer, err := r.forge.ReviewerCanWrite(ctx, review)
	if err != nil {
		return err
	}
	var remarks []forge.Remark
	if writer {
		if remarks, err = r.forge.Remarks(ctx, r.pull.Number, review); err != nil {
			return err
		}
	}
	empty := len(remarks) == 0 && strings.TrimSpace(review.Body) == ""
	if !writer || empty {
		r.ignored = append(r.ignored, reviewKey(review))
		return nil
	}

	gist := review.User.Login + " reviewed it"
	if review.RequestsChanges() {
		gist = review.User.Login + " asked for changes"
	}
	text := strings.TrimSpace(gist + ":\n" + review.Body)
	for _, remark := range remarks {
		text += "\n\n" + describeRemark(remark)
	}
	r.news = append(r.news, feedback{key: reviewKey(review), gist: gist, text: text})
	return nil
}

func describeRemark(r forge.Remark) string {
	const contextLines = 4
	place := r.Path
	if r.Line > 0 {
		place += fmt.Sprint(":", r.Line)
	}
	lines := strings.Split(strings.TrimRight(r.Hunk, "\n"), "\n")
	return fmt.Sprintf("On %s, at the last of these lines of the diff:\n    %s\n%s",
		place, strings.Join(lines[max(0, len(lines)-contextLines):], "\n    "), r.Body)
}

func (r *feedbackReader) comments(ctx context.Context) error {
	comments, err := r.forge.Comments(ctx, r.pull.Number)
	for _, c := range comments {
		words := strings.Fields(c.Body)
		isCommand := len(words) > 1 && words[0] == command
		if !isCommand || r.isKnown(commentKey(c)) {
			continue
		}
		switch writer, askErr := r.forge.CanWrite(ctx, c.User.Login); {
		case askErr != nil:
			err = errors.Join(err, askErr)
		case writer:
			gist := c.User.Login + " commented"
			text := gist + ":\n" + strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(c.Body), command))
			r.news = append(r.news, feedback{key: commentKey(c), gist: gist, text: text})
		default:
			r.ignored = append(r.ignored, commentKey(c))
		}
	}
	return err
}

func (r *feedbackReader) checks(ctx context.Context) error {
	const mostLogs, mostSummary = 4, 2000
	commit := r.pull.Head.Commit
	failures, err := r.forge.Failures(ctx, commit)
	logs := 0
	for _, failure := range failures {
		// A check that is run again and fails again on one commit has nothing new to say.
		key := "check " + commit + " " + failure.Name
		if r.isKnown(key) {
			continue
		}
		summary := display.Cut(r.mask(failure.Summary), mostSummary)
		text := strings.TrimSpace(fmt.Sprintf("The check %q failed. %s\n%s", failure.Name, failure.URL, summary))
		if logs < mostLogs {
			log, logErr := r.forge.Log(ctx, commit, failure, r.mask)
			switch {
			case fault.HasCode(logErr, forge.CodeRateLimit):
				return logErr
			case logErr != nil: // a log expires, and some forges give out none
				text += "\nIts log cannot be read: " + logErr.Error()
			case log != "":
				text += "\nThe end of its log:\n" + log
				logs++
			}
		}
		r.news = append(r.news, feedback{key: key, gist: "the check " + failure.Name + " failed", text: text})
	}
	return err
}

// closingReason returns why a pull request was closed: the last comment of someone with write access or, failing that, their last review.
func closingReason(ctx context.Context, f *forge.Forge, t task.Task, pull int) (string, error) {
	comments, err := f.Comments(ctx, pull)
	if err != nil {
		return "", err
	}
	for _, c := range slices.Backward(comments) {
		if strings.HasPrefix(c.Body, markerStart) || slices.Contains(t.Proposal.Heard, commentKey(c)) {
			break // what came before was about an earlier commit
		}
		// If the author's access cannot be checked, go without the comment: the close has to be recorded all the same.
		if writer, _ := f.CanWrite(ctx, c.User.Login); writer {
			return strings.TrimSpace(c.Body), nil
		}
	}
	reviews, err := f.OpenReviews(ctx, pull)
	for _, review := range slices.Backward(reviews) {
		if review.Body == "" || slices.Contains(t.Proposal.Heard, reviewKey(review)) {
			continue
		}
		if writer, _ := f.ReviewerCanWrite(ctx, review); writer {
			return strings.TrimSpace(review.Body), nil
		}
	}
	return "", err
}
