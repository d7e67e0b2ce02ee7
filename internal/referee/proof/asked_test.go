package proof

import (
	"fmt"
	"testing"

	"github.com/dojo/dojo/internal/lang/rust"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

func TestWhatATitleAsksFor(t *testing.T) {
	dependencies := []string{"@types/react", "github.com/spf13/cobra", "go", "react", "typing-extensions", "vite"}
	for title, want := range map[string]string{
		"Upgrade React":                                       "[{react [react] }]",
		"Upgrade @types/react@19.":                            "[{@types/react [@types/react] 19}]",
		"Bump vite from 5.1.0 to v6.0.2":                      "[{vite [vite] 6.0.2}]",
		"Take react to 19, and vite to 6.x":                   "[{react [react] 19} {vite [vite] 6}]",
		"Upgrade the Go module cobra":                         "[{cobra [github.com/spf13/cobra] }]",
		"Upgrade Go":                                          "[{go [go] }]",
		"Replace vite 5.1, which CVE-2025 hits":               "[{vite [vite] }]",
		"Upgrade vite 5 to the latest":                        "[{vite [vite] }]",
		"Update cobra digest to 8a7402a":                      "[{cobra [github.com/spf13/cobra] }]",
		"Bump typing_extensions to 4.12":                      "[{typing_extensions [typing-extensions] 4.12}]",
		"fix(vite): update github.com/spf13/cobra/v2 to v2.1": "[{github.com/spf13/cobra/v2 [github.com/spf13/cobra] 2.1}]",
		"Upgrade everything":                                  "[]",
	} {
		if got := fmt.Sprint(asksIn(title, dependencies)); got != want {
			t.Errorf("%s: got %s, want %s", title, got, want)
		}
	}
}

func TestWhichVersionMeetsAnAsk(t *testing.T) {
	for c, want := range map[[3]string]bool{
		{"2.0", "1.9.0", "2.0.0"}:     true,
		{"2.0", "1.9.0", "v2.3.1"}:    true,
		{"2.0.0", "1.9", "2.0"}:       true,
		{"2", "2.1.0", "2.3.0"}:       true,
		{"2.0", "a", "file:vendor/b"}: true,
		{"2.0", "1.9.0", "1.9.1"}:     false,
		{"2.10", "2.1.0", "2.9.0"}:    false,
		{"2.0", "1.9.0", "3.0.0"}:     false,
		{"1.2", "1.5.0", "1.4.0"}:     false,
	} {
		if (ask{version: c[0]}).isMetBy(c[1], c[2]) != want {
			t.Errorf("asked for %s, and moved from %s to %s: want %t", c[0], c[1], c[2], want)
		}
	}
}

func TestASecondVersionInALockFileIsNoMove(t *testing.T) {
	gained := diff.Move{Name: "syn", From: "1.0.0", To: "1.0.0 2.0.0"}
	lock := diff.File{Path: "Cargo.lock", Moved: []diff.Move{gained}}
	p := &prover{Case: &referee.Case{}, files: []diff.File{lock}}
	p.Toolchains = toolchain.Set{rust.Toolchain()}
	if !p.onlyGainsAVersion(lock, gained) || p.onlyGainsAVersion(lock, diff.Move{Name: "syn", From: "1.0.0", To: "1.1.0 2.0.0"}) {
		t.Error("only a version that is lost is a move")
	}
	p.files = append(p.files, diff.File{Path: "Cargo.toml", Moved: []diff.Move{{Name: "syn", From: "1", To: "2"}}})
	if p.onlyGainsAVersion(lock, gained) {
		t.Error("the manifest asks for the new version")
	}
}
