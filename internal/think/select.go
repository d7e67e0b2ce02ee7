package think

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/think/packet"
	"github.com/dojo/dojo/internal/think/phrase"
)

//go:embed cues.txt
var cueText string

// cues is parsed when first needed, so that other commands start no slower.
var cues = sync.OnceValue(func() *phrase.Grammar { return phrase.Parse(cueText) })

// crowded is how many perspectives of the user's call for pruning.
const crowded = 5

// Select chooses the mode of the reply to a message, with no model, and says why.
func Select(s packet.Session, message string) (mode packet.Mode, reason string) {
	if cue, ok := cues().Find(message, string(packet.Implementation), string(packet.Gardener), string(packet.Scout)); ok {
		return packet.Mode(cue.Name), fmt.Sprintf("you said “%s”", clip(message[cue.Start:cue.End], 80))
	}
	switch own, decisions := len(s.Packet.UserPerspectives()), len(s.Packet.Decisions); {
	case decisions > s.Answered.Planned:
		return packet.Implementation, "there is a decision with no plan yet"
	case own-s.Answered.Pruned >= crowded:
		return packet.Gardener, fmt.Sprintf("%d perspectives of yours have not been pruned", own-s.Answered.Pruned)
	case own > s.Answered.Mapped && decisions == 0:
		return packet.Scout, "there are new perspectives and no decision"
	}
	return packet.Mirror, "nothing calls for another mode"
}

// A Stated decision is one that a message announces, in the user's own words.
type Stated struct {
	Text      string `json:"text"`
	Rationale string `json:"rationale"`
}

// Unrecorded returns the decision that a message announces, or nil if there is none or the packet has it.
func Unrecorded(p packet.Packet, message string) *Stated {
	stated := statedDecision(message)
	recorded := func(d packet.Decision) bool { return strings.EqualFold(d.Text, stated.Text) }
	if stated == nil || slices.ContainsFunc(p.Decisions, recorded) {
		return nil
	}
	return stated
}

var (
	// restOfSentence skips the punctuation at its start, since "I've made up my mind." leaves the decision to the next sentence.
	restOfSentence = lazy.New(`^[.!:\s]*(?s:.*?)(?:[.!?](?:\s|$)|\n|$)`)
	beforeReason   = lazy.New(`(?i),?\s+because\s+`)
)

// statedDecision returns nil if the message announces none.
func statedDecision(message string) *Stated {
	cue, ok := cues().Find(message, "decision")
	if !ok {
		return nil
	}
	end := restOfSentence.FindString(message[cue.End:])
	sentence := strings.TrimSpace(message[cue.Start:cue.End] + end)
	if strings.HasSuffix(sentence, "?") {
		return nil
	}
	return new(Decided(strings.TrimRight(sentence, ".!")))
}

// Decided splits a sentence into a decision and whatever follows its "because".
func Decided(sentence string) Stated {
	parts := beforeReason.Split(sentence, 2)
	if len(parts) < 2 {
		return Stated{Text: sentence}
	}
	return Stated{Text: parts[0], Rationale: parts[1]}
}
