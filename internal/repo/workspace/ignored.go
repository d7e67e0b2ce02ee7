package workspace

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// An ignoreRule is a pattern, and the file that has it.
type ignoreRule struct{ source, pattern string }

// ignoredWork returns the new, ignored files that look like an agent's work rather than a tool's output.
// A committed ignore rule is believed, except for files that look like source. Any other rule,
// the user's own or a new one, is believed only for what tools leave.
func (v *inventory) ignoredWork(ctx context.Context, committed layout) ([]Omission, error) {
	candidates, err := v.ignoredFiles(ctx, committed)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	rules, err := v.rulesFor(ctx, candidates)
	if err != nil {
		return nil, err
	}
	established, err := v.established(ctx, rules)
	if err != nil {
		return nil, err
	}
	var found []Omission
	places := map[string]int{}
	for _, name := range candidates {
		rule, ignored := rules[name]
		ignoredOnPurpose := established[rule] && !committed.looksLikeSource(name)
		if !ignored || ignoredOnPurpose || isMachineMade(v.file(name)) {
			continue
		}
		place := committed.outermostNew(name)
		if _, known := places[place]; !known {
			places[place] = len(found)
			found = append(found, Omission{Path: place, Reason: Ignored, Rule: "`" + rule.pattern + "` in " + rule.source})
		}
		found[places[place]].files = append(found[places[place]].files, name)
	}
	for i, o := range found {
		if len(o.files) == 1 {
			found[i].Path = o.files[0]
		}
	}
	return found, nil
}

// ignoredFiles lists the ignored files that are not output, going by their names.
func (v *inventory) ignoredFiles(ctx context.Context, committed layout) ([]string, error) {
	entries, err := v.repo.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	var files []string
	for _, entry := range entries {
		files = append(files, v.filesIn(entry, committed.isOutput)...)
	}
	// Git may list both a folder and what is in it.
	slices.Sort(files)
	return slices.Compact(files), err
}

// rulesFor returns the rule that ignores each of some files.
func (v *inventory) rulesFor(ctx context.Context, names []string) (map[string]ignoreRule, error) {
	// The command takes no literal paths, and "./" keeps it from reading a leading colon as magic.
	input := "./" + strings.Join(names, "\x00./") + "\x00"
	repo := v.repo.WithEnv("GIT_LITERAL_PATHSPECS=0")
	out, err := repo.Feed(ctx, []byte(input), "check-ignore", "--no-index", "--verbose", "-z", "--stdin")
	if err != nil && !git.Exited(err, 1) {
		return nil, err
	}
	rules := map[string]ignoreRule{}
	for fields := git.Split(out); len(fields) >= 4; fields = fields[4:] {
		source, pattern, name := fields[0], fields[2], path.Clean(fields[3])
		if !strings.HasPrefix(pattern, "!") {
			rules[name] = ignoreRule{source, pattern}
		}
	}
	return rules, nil
}

// established returns the committed rules of the ignore files that some rules come from.
func (v *inventory) established(ctx context.Context, rules map[string]ignoreRule) (map[ignoreRule]bool, error) {
	sources := map[string]bool{}
	for _, rule := range rules {
		sources[rule.source] = true
	}
	established := map[ignoreRule]bool{}
	for _, entry := range v.tracked {
		if !sources[entry.Path] {
			continue
		}
		content, err := v.repo.Run(ctx, "cat-file", "blob", entry.Object)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			established[ignoreRule{entry.Path, strings.TrimRight(line, " \r\n")}] = true
		}
	}
	return established, nil
}

// isMachineMade reports whether a file is a compiled program, or says that a program wrote it.
func isMachineMade(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 2048)) // what cannot be read says nothing
	info, err := f.Stat()
	compiled := err == nil && info.Mode()&0o100 != 0 && bytes.IndexByte(start, 0) >= 0
	return compiled || tree.SaysGenerated(start)
}
