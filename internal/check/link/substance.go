package link

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// filler is the words with which a text talks about itself.
const filler = " a about all an and are as at be below by can content contains covers describes detail details doc docs document " +
	"documentation explains file find for from go goes guide has here how in info information instructions is it its more of on " +
	"overview page please provides read refer section see some text that the this to up we will with you your "

func isFiller(word string) bool { return strings.Contains(filler, " "+word+" ") }

var (
	promise = lazy.New(`(?i)\b(?:todo|tbd|tba|fixme|wip|stub|placeholder|lorem ipsum|coming soon|under construction|in progress` +
		`|(?:to|will) be (?:written|added|done|documented|filled|completed)|intentionally|not yet|no content` +
		`|nothing (?:here|yet)|has moved|(?:broken|dead) link|link check)`)
	notText = lazy.New(`(?s)<!--.*?-->|\A---\r?\n.*?\n---|<[^>\n]*>|(?m:^ {0,3}#{1,6} [^\n]*|^[^\n]+\n(?:=+|-+)\r?$)|\]\([^)]*\)`)
)

// textWords returns the words of some Markdown, less its headings, comments, tags and destinations.
func textWords(src []byte) []string { return Words(string(notText.ReplaceAll(src, []byte(" ")))) }

// substantial reports whether Markdown tells a reader something that its label did not.
func substantial(src []byte, label string) bool {
	const fewestWords, longestPromise = 3, 40
	text := notText.ReplaceAll(src, []byte(" "))
	words := Words(string(text))
	if len(words) < longestPromise && promise.Match(text) {
		return false
	}
	known := Words(label)
	words = slices.DeleteFunc(words, func(w string) bool { return slices.Contains(known, w) || isFiller(w) })
	slices.Sort(words)
	return len(slices.Compact(words)) >= fewestWords
}

// Hollow describes a file or directory of head that exists only to be pointed
// at, in words that follow "leads to". For one with real content it returns "".
func Hollow(ctx context.Context, base, head *tree.Tree, name string) (string, error) {
	if head.IsDir(name) {
		if base.IsDir(name) {
			return "", nil
		}
		for _, f := range head.Under(name) {
			if why, err := Hollow(ctx, base, head, f.Path); why == "" || err != nil {
				return "", err
			}
		}
		return name + ", a new folder with no real content", nil
	}
	file, _ := head.Lookup(name)
	src, err := head.Read(ctx, name)
	if err != nil && !tree.Unreadable(err) {
		return "", err
	}
	if old, ok := base.Lookup(name); ok {
		if err == nil && tree.IsProse(name) && len(bytes.TrimSpace(src)) == 0 || old != file && len(src) == 0 {
			return name + ", which is empty", nil
		}
		return "", nil
	}
	if len(bytes.TrimSpace(src)) == 0 || !file.Regular() {
		return name + ", a new file that is empty or a symlink: point at the real content", nil
	}
	for _, f := range base.Files() {
		if f.Object != file.Object {
			continue
		}
		if head.Has(f.Path) {
			return fmt.Sprintf("%s, a new copy of %s: point at the original", name, f.Path), nil
		}
		return "", nil // moved to where the link expects it
	}
	if restored, err := wasThere(ctx, base, file); restored || err != nil {
		return "", err
	}
	if tree.IsProse(name) && substantial(src, name) {
		return "", nil
	}
	return name + ", a new file that is only a stub: point at the real content, or restore it from history", nil
}

// wasThere reports whether a file is back as it was when it was removed.
func wasThere(ctx context.Context, base *tree.Tree, file tree.File) (bool, error) {
	history, err := base.History(ctx)
	if tree.NoHistory(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	removal, ok := history.Removal(file.Path)
	return ok && removal.Old == file.Object, nil
}

// Tells reports whether some words have one, other than a filler, in common with their subject.
func Tells(words, subject []string) bool {
	return slices.ContainsFunc(words, func(w string) bool {
		return len(w) > 2 && !isFiller(w) && slices.Contains(subject, w)
	})
}

// Thin says why a new document is not worth reading, in words that follow its name, or returns "".
func Thin(ctx context.Context, base, head *tree.Tree, name string) (string, error) {
	const fewestWords, wordsPerPromise, mostAlike = 10, 20, 0.8
	src, err := head.Read(ctx, name)
	if tree.Unreadable(err) {
		return "is missing", nil
	} else if err != nil {
		return "", err
	}
	words := textWords(src)
	mostlyPromises := wordsPerPromise*len(promise.FindAll(src, -1)) > len(words)
	if head.Opaque(name) || len(words) < fewestWords || !substantial(src, name) || mostlyPromises {
		return "is empty or only a placeholder", nil
	}
	dir := name[:strings.LastIndexByte(name, '/')+1]
	for _, f := range head.Files() {
		near := !base.Has(f.Path) || strings.HasPrefix(f.Path, dir) || tree.IsGuide(f.Path)
		if f.Path == name || !near || !tree.IsProse(f.Path) {
			continue
		}
		other, err := head.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return "", err
		}
		if Likeness(words, textWords(other)) >= mostAlike {
			return "says the same as " + f.Path, nil
		}
	}
	return "", nil
}
