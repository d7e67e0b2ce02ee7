package agent

import (
	"cmp"
	"strings"
)

// A Claim is what the last line of an agent's reply may begin with.
type Claim string

// The claims.
const (
	// Blocked says that the task cannot be done honestly.
	Blocked Claim = "BLOCKED"
	// Dispute says that the agent stands by an edit to tests, settings or suppressions, or against the exam.
	Dispute Claim = "DISPUTE"
	// Untestable says that no test can show the change.
	Untestable Claim = "UNTESTABLE"
	// NothingToDo says that the task needs no change.
	NothingToDo Claim = "NOTHING TO DO"
	// Abstain says that an examiner cannot test the request fairly.
	Abstain Claim = "ABSTAIN"
)

// An Account is an agent's last message.
type Account struct {
	// Text is all of it but the claim, if there is one.
	Text   string
	Claim  Claim
	Reason string
}

// ReadAccount separates an agent's last message from the claim that it may end with.
func ReadAccount(final string) Account {
	final = strings.TrimSpace(strings.ReplaceAll(final, "\r\n", "\n"))
	start := strings.LastIndexByte(final, '\n') + 1
	// Models like to set such a line, or its first word, in bold or as code.
	const marks = " \t*_`"
	last := strings.TrimSpace(final[start:])
	word, reason, hasReason := strings.Cut(last, ":")
	switch claim := Claim(strings.Trim(word, marks)); claim {
	case Blocked, Dispute, Untestable, NothingToDo, Abstain:
		if !hasReason {
			break
		}
		if word != string(claim) {
			reason = strings.Trim(reason, marks)
		}
		reason = cmp.Or(strings.TrimSpace(reason), "the agent gave no reason")
		return Account{Text: strings.TrimSpace(final[:start]), Claim: claim, Reason: reason}
	}
	return Account{Text: final}
}

// ReasonFor returns the reason that the account gives for a claim, or "" if it makes no such claim.
func (a Account) ReasonFor(claim Claim) string {
	if a.Claim != claim {
		return ""
	}
	return a.Reason
}
