package pull

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// findTemplate returns the text that a repository asks its pull requests to follow, or "".
func findTemplate(ctx context.Context, repo *git.Repo, commit string) (string, error) {
	const maxSize = 1 << 20
	folders := []string{".forgejo", ".gitea", ".github", ".", "docs"}
	names, err := repo.List(ctx, "ls-tree", "-z", "--name-only", commit, "--", ".forgejo/", ".gitea/", ".github/", ".", "docs/")
	names = slices.DeleteFunc(names, func(name string) bool { return !templateName.MatchString(name) })
	if err != nil || len(names) == 0 {
		return "", err
	}
	name := slices.MinFunc(names, func(a, b string) int {
		return cmp.Compare(slices.Index(folders, path.Dir(a)), slices.Index(folders, path.Dir(b)))
	})
	content, err := repo.Run(ctx, "cat-file", "blob", commit+":"+name)
	if err != nil {
		return "", err
	}
	text, err := plaintext.Read(bytes.NewReader(content[:min(len(content), maxSize)]), maxSize)
	_, start := markdown.FrontMatter(text)
	return strings.ReplaceAll(string(text[start:]), "\r\n", "\n"), err
}

var (
	templateName = lazy.New(`(?i)(?:^|/)pull_request_template\.(?:md|txt)$`)
	// These match the headings under which a template wants an account of the change, and its tests.
	asksForAccount = lazy.New(`(?i)\b(?:descri\w+|summary|overview|changes|what|why|purpose|motivation)\b`)
	asksForTests   = lazy.New(`(?i)\b(?:test\w*|verif\w+|validat\w+)\b`)
	asksForTicks   = lazy.New(`(?i)\b(?:check ?list|types?|kinds?)\b`)
)

// fillTemplate returns the text of a new pull request. The template stays whole, with its boxes left for a person to tick,
// and gets the account and the tests under the headings that ask for them.
func (d description) fillTemplate(template string) string {
	template = fit(strings.TrimSpace(template), mostTemplate)
	headings := markdown.Parse([]byte(template), markdown.CommonMark).Headings
	// endOf returns where the text under the first heading of some kind ends, or -1.
	endOf := func(asks func(title string) bool) int {
		at := slices.IndexFunc(headings, func(h markdown.Heading) bool { return asks(h.Text) && !asksForTicks.MatchString(h.Text) })
		switch at {
		case -1:
			return -1
		case len(headings) - 1:
			return len(template)
		}
		return strings.LastIndexByte(template[:headings[at+1].Start], '\n') + 1
	}
	onlyAccount := func(title string) bool { return asksForAccount.MatchString(title) && !asksForTests.MatchString(title) }
	accountAt := max(0, endOf(onlyAccount))
	testsAt := endOf(asksForTests.MatchString)
	if testsAt < 0 {
		testsAt = accountAt
	}

	first, second, firstAt, secondAt := d.account, d.tests, accountAt, testsAt
	if testsAt < accountAt {
		first, second, firstAt, secondAt = second, first, secondAt, firstAt
	}
	parts := []string{
		d.verdict.String(),
		template[:firstAt], first.String(),
		template[firstAt:secondAt], second.String(),
		template[secondAt:],
		d.details.String(),
	}
	for i, part := range parts {
		parts[i] = strings.Trim(part, "\n")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}
