package think

import (
	"strings"
	"text/template"
	"time"

	"github.com/dojo/dojo/internal/think/packet"
)

// A Worksheet is a mode's questions around the user's own words. It stands in for a model's reply.
type Worksheet struct {
	Summary   string   `json:"summary"`
	Questions []string `json:"questions"`
	move      packet.NextMove
}

// newWorksheet fills in a mode's template. Its first three lines are the summary,
// the next move and the reason for that; the rest are the questions.
func newWorksheet(mode packet.Mode, p packet.Packet, message string) (Worksheet, error) {
	const longestQuote = 160
	quote := func(text string) string {
		if text = clip(text, longestQuote); text == "" {
			return ""
		}
		return "“" + text + "”"
	}
	var words struct{ Situation, Message, Stake, Ideas, Decision string }
	words.Situation = or(quote(p.Situation), "this")
	if message != p.Situation {
		words.Message = quote(message)
	}
	if p.Stake != nil {
		words.Stake = quote(*p.Stake)
	}
	var ideas []string
	for _, idea := range latest(p.UserPerspectives(), recentPerspectives) {
		ideas = append(ideas, quote(idea.Text))
	}
	words.Ideas = strings.Join(ideas, ", ")
	if len(p.Decisions) > 0 {
		words.Decision = quote(p.Decisions[len(p.Decisions)-1].Text)
	}
	var text strings.Builder
	sheet := template.Must(template.New(string(mode)).Parse(file("worksheets", string(mode))))
	if err := sheet.Execute(&text, words); err != nil {
		return Worksheet{}, err
	}
	lines := strings.FieldsFunc(text.String(), func(r rune) bool { return r == '\n' })
	return Worksheet{Summary: lines[0], Questions: lines[3:], move: packet.NextMove{Action: lines[1], Why: lines[2]}}, nil
}

// Sections implements [Detail].
func (w Worksheet) Sections() []Section {
	return []Section{{"Questions", true, items(w.Questions, plain)}}
}

func (w Worksheet) summary() string { return w.Summary }

// apply adds nothing but the next move: questions are no findings.
func (w Worksheet) apply(p packet.Packet, _ time.Time) packet.Packet {
	p = p.Clone()
	p.NextMove = w.move
	return p
}
