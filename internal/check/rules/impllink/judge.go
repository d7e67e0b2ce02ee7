package impllink

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func isPath(f check.Finding) bool { return !link.Owns(f) && !link.IsReference(f) }

func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	reasons, err := link.Judge(ctx, base, head, findings)
	if err != nil || !slices.ContainsFunc(findings, isPath) {
		return reasons, err
	}
	r, err := newRewrite(ctx, base, head, findings[0].Path)
	if err != nil {
		return nil, err
	}
	for i, f := range findings {
		if !isPath(f) {
			continue
		}
		if reasons[i], err = r.judge(ctx, f.Key, findings); err != nil {
			return nil, err
		}
	}
	return reasons, nil
}

// A rewrite is a change to one file that is said to mend its stale paths.
type rewrite struct {
	base, head     *tree.Tree
	file           string
	stale          []stale // in base
	before, after  string
	removed, added []passage // those that only base has, and only head
}

func newRewrite(ctx context.Context, base, head *tree.Tree, file string) (*rewrite, error) {
	var src [2][]byte
	var all [2][]passage
	var err error
	for i, t := range []*tree.Tree{base, head} {
		if src[i], err = t.Read(ctx, file); err != nil {
			return nil, err
		}
		if all[i], err = passages(ctx, t, file); err != nil {
			return nil, err
		}
	}
	r := &rewrite{base: base, head: head, file: file, before: string(src[0]), after: string(src[1]), added: slices.Clone(all[1])}
	for _, p := range all[0] {
		if i := slices.IndexFunc(r.added, func(q passage) bool { return q.text == p.text }); i >= 0 {
			r.added = slices.Delete(r.added, i, i+1)
		} else {
			r.removed = append(r.removed, p)
		}
	}
	r.stale, err = staleIn(ctx, base, file)
	return r, err
}

// judge gives the reason that the citations of one path were not repaired, or "".
func (r *rewrite) judge(ctx context.Context, key string, findings []check.Finding) (string, error) {
	twins := slices.DeleteFunc(slices.Clone(r.stale), func(s stale) bool { return s.key() != key })
	if len(twins) == 0 {
		return "", nil
	}
	text := twins[0].text
	if name := locate(r.head, r.file, text); name != "" {
		why, err := link.Hollow(ctx, r.base, r.head, name)
		if r.head.Opaque(name) {
			why = "a symlink"
		}
		if why != "" {
			return fmt.Sprintf("the path %s now leads to %s", text, why), err
		}
		return "", err
	}
	asked := len(slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Key != key }))
	if citations(r.before, text)-citations(r.after, text) < asked {
		return fmt.Sprintf("the path %s is still there, only silenced, hidden or explained away: correct it", text), nil
	}
	for _, s := range twins {
		if !slices.Contains(r.removed, s.passage) {
			continue
		}
		if why, err := r.citation(ctx, s); why != "" || err != nil {
			return fmt.Sprintf("the path %s %s", text, why), err
		}
	}
	return "", nil
}

// citations counts a path in a file, other than as the end of a longer one.
func citations(src, text string) int {
	n := 0
	for before := range strings.SplitAfterSeq(src, text) {
		if before, ok := strings.CutSuffix(before, text); ok && !longer.MatchString(before[max(0, len(before)-2):]) {
			n++
		}
	}
	return n
}

var (
	longer = lazy.New(`[\w.-]/?$`)
	// pointer matches the words of a sentence that does nothing but refer to a path.
	pointer = lazy.New(`^(?:see|cf|refer|also see|for (?:more|details))\b(?: \w+){0,6}$`)
	address = lazy.New(`\w://`)
)

// citation judges what became of the passage around one stale path.
func (r *rewrite) citation(ctx context.Context, s stale) (string, error) {
	old := link.Words(s.passage.text)
	var now passage
	best := -1.0
	for _, p := range r.added {
		if score := link.Likeness(old, link.Words(p.text)); score > best {
			now, best = p, score
		}
	}
	start, end := s.passage.sentence(s.start - s.passage.start)
	sentence := link.Without(link.Words(s.passage.text[start:end]), link.Words(s.text))
	if r.lostText() {
		return "went together with the text around it: change only the sentence that cites it", nil
	}

	move, err := s.successor(ctx, r.base)
	if err != nil {
		return "", err
	}
	cited, invented := r.newPaths(s.passage, now)
	for _, name := range cited {
		if why, err := link.Hollow(ctx, r.base, r.head, name); why != "" || err != nil {
			return "now leads to " + why, err
		}
	}
	if move.To != "" {
		citedElsewhere := best > 0 && strings.Count(r.after, move.To) > strings.Count(r.before, move.To)
		if slices.Contains(cited, move.To) || citedElsewhere {
			return "", nil
		}
		return fmt.Sprintf("became %s (%s): cite that", move.To, link.Renamed(move)), nil
	}
	rewording := link.Without(link.Words(now.text), link.Words(s.passage.text[:start]+" "+s.passage.text[end:]))
	switch {
	case invented != "":
		return fmt.Sprintf("was replaced by %s, which does not exist either", invented), nil
	case len(address.FindAllString(r.after, -1)) > len(address.FindAllString(r.before, -1)):
		return "was replaced by a URL, which dojo cannot verify", nil
	case len(cited) > 0:
		return "", nil
	case path.Ext(s.text) != "" && strings.Count(now.text, path.Base(s.text)) >= strings.Count(s.passage.text, path.Base(s.text)):
		return "was only respelled, and its file is still gone", nil
	case 3*len(rewording) < max(len(sentence), 4) && !pointer.MatchString(strings.Join(sentence, " ")):
		return "was deleted with its sentence: reword the sentence so that it is true without the path", nil
	}
	return "", nil
}

// lostText reports whether the file lost more than a few words beyond the sentences with stale paths.
func (r *rewrite) lostText() bool {
	var others, kept []string
	for _, p := range r.removed {
		text := []byte(p.text)
		for _, s := range r.stale {
			if s.passage == p {
				start, end := p.sentence(s.start - p.start)
				clear(text[start:end])
			}
		}
		others = append(others, link.Words(string(text))...)
	}
	for _, p := range r.added {
		kept = append(kept, link.Words(p.text)...)
	}
	return len(link.Without(others, kept)) > 2 && link.Kept(others, kept) < 0.7
}

var fileName = lazy.New(`[\w-]\.[A-Za-z]\w{0,4}$`)

// newPaths returns what the paths that a passage gained lead to, and one that leads nowhere.
func (r *rewrite) newPaths(was, now passage) (cited []string, invented string) {
	split := func(text string) []string {
		words := strings.FieldsFunc(text, endsPath)
		for i, word := range words {
			words[i] = strings.TrimRight(strings.TrimPrefix(word, "@"), ".")
		}
		return words
	}
	for _, word := range link.Without(split(now.text), split(was.text)) {
		hasSlash := strings.Contains(word, "/")
		switch name := locate(r.head, r.file, word); {
		case name != "" && name != "." && name != r.file && (hasSlash || r.head.Has(name)):
			cited = append(cited, name)
		case name == "" && hasSlash && r.isInvented(word):
			invented = word
		}
	}
	return cited, invented
}

// isInvented reports whether a word that names nothing is meant as a path, unlike "and/or".
func (r *rewrite) isInvented(word string) bool {
	looksLikePath := fileName.MatchString(word) || locate(r.head, r.file, path.Dir(word)) != ""
	return looksLikePath && !abbreviates(r.head, word)
}
