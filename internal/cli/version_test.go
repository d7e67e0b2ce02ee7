package cli

import (
	"runtime/debug"
	"strings"
	"testing"
)

// .ci/try-release asks real builds too.
func TestVersionClaimsOnlyWhatTheBuildRecorded(t *testing.T) {
	const (
		commit = "0123456789abcdef0123456789abcdef01234567"
		pseudo = "v1.2.4-0.20270102030405-0123456789ab"
		clean  = "build\tvcs.revision=" + commit + "\nbuild\tvcs.modified=false\n"
		dirty  = "build\tvcs.revision=" + commit + "\nbuild\tvcs.modified=true\n"
	)
	for name, c := range map[string]struct{ stamp, want string }{
		"a release":             {"v1.2.3\t\n" + clean, "v1.2.3: commit " + commit + ", go"},
		"a dirty checkout":      {pseudo + "+dirty\t\n" + dirty, pseudo + "+dirty: uncommitted changes on top of " + commit + ", go"},
		"an installed tag":      {"v1.2.3\th1:x\n", "v1.2.3: go"},
		"an installed commit":   {pseudo + "\th1:x\n", pseudo + ": commit 0123456789ab, go"},
		"go run":                {"(devel)\t\n", "(devel): the build recorded no commit, go"},
		"in another repository": {"(devel)\t\n" + dirty, "(devel): the build recorded no commit, go"},
		"a replaced module":     {"v1.2.3\n=>\t../dojo\t(devel)\t\n", "(devel): the build recorded no commit, go"},
		"no cgo":                {"v1.2.3\t\nbuild\tCGO_ENABLED=0\n", "v1.2.3: go1.26.8 linux/arm64\nBuilt without cgo"},
	} {
		info, err := debug.ParseBuildInfo("build\tGOOS=linux\nbuild\tGOARCH=arm64\nbuild\tCGO_ENABLED=1\nmod\tdojo\t" + c.stamp)
		if err != nil {
			t.Fatal(err)
		}
		info.GoVersion = "go1.26.8"
		b := buildOf(info)
		if got := b.Version + ": " + b.details(); !strings.HasPrefix(got, c.want) || strings.Contains(got, "cgo") != (name == "no cgo") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
