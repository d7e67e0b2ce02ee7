package cli

import (
	"cmp"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// devel is the version when the toolchain knew of none, as under `go run`.
const devel = "(devel)"

// A build is what the Go toolchain stamped into the binary. dojo adds nothing
// to that, so no flag can be forgotten and no constant go stale.
type build struct {
	Version string `json:"version"`
	// Commit is "" if unknown. Modified means that the checkout differed from it.
	Commit   string `json:"commit"`
	Modified bool   `json:"modified"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Cgo      bool   `json:"cgo"`
}

func buildInfo() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, new(debug.BuildInfo))
}

func version() string { return versionOf(buildInfo()) }

func versionOf(info *debug.BuildInfo) string {
	// Where another module replaces dojo, the version that it asks for is not the one that was built.
	built := cmp.Or(info.Main.Replace, &info.Main)
	return cmp.Or(built.Version, devel)
}

func buildOf(info *debug.BuildInfo) build {
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	b := build{
		Version:  versionOf(info),
		Go:       info.GoVersion,
		Platform: settings["GOOS"] + "/" + settings["GOARCH"],
		Cgo:      settings["CGO_ENABLED"] == "1",
	}
	// A commit with no version is that of some other repository, which the source happened to lie in.
	if b.Version != devel {
		b.Commit, b.Modified = settings["vcs.revision"], settings["vcs.modified"] == "true"
	}
	// `go install` records no checkout, but a pseudo-version ends in its commit.
	pseudo := lazy.New(`[-.]\d{14}-([0-9a-f]{12})$`).FindStringSubmatch(b.Version)
	if b.Commit == "" && pseudo != nil {
		b.Commit = pseudo[1]
	}
	return b
}

// details says what the version alone does not.
func (b build) details() string {
	var parts []string
	switch {
	case b.Modified:
		parts = append(parts, "uncommitted changes on top of "+b.Commit)
	case b.Commit != "":
		parts = append(parts, "commit "+b.Commit)
	case b.Version == devel:
		parts = append(parts, "the build recorded no commit")
	}
	text := strings.Join(append(parts, b.Go+" "+b.Platform), ", ")
	if !b.Cgo {
		text += "\nBuilt without cgo: what needs a parser for a language other than Go is skipped, and says so."
	}
	return text
}

func (s *session) newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print dojo's version, and how it was built",
		Long: `Print the version, commit, Go release and platform that this dojo was built from.

The version is a tag, or else a pseudo-version made of the commit's time and id.
It ends in +dirty if the checkout had changes. It is (devel) if the build recorded
no commit, as with go run. --version prints the version alone.`,
		Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			b := buildOf(buildInfo())
			s.show(b, func(p *printer) { p.linef("dojo %s\n%s", b.Version, b.details()) })
		},
	}
}
