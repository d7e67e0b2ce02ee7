// Package golang is the toolchain of Go.
package golang

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
)

const runner = "go test"

// Toolchain returns the toolchain.
func Toolchain() toolchain.Toolchain {
	return toolchain.Toolchain{
		Name:         "Go",
		Programs:     map[string]string{"go": "install Go from https://go.dev/dl"},
		Extensions:   []string{".go"},
		Manifests:    []string{"**/go.{mod,sum,work,work.sum}"},
		Foreign:      []string{"GOWORK"},
		UserSettings: userSettings,
		Caches:       caches,
		Needed: []string{
			"GOPATH", "GOROOT", "GOENV", "GOFLAGS", "GOTOOLCHAIN", "GOCACHE", "GOMODCACHE", "GOLANGCI_LINT_CACHE",
			"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUM*", "GOINSECURE", "GOVCS",
			"GOOS", "GOARCH", "GOAMD64", "GOARM*", "GOEXPERIMENT", "GODEBUG", "GORACE", "GOMAXPROCS", "CGO_*",
		},
		Readable:      []string{"GOROOT"},
		AskRegistries: `go env GOPROXY; test "$(go env GOSUMDB)" = off || echo "https://$(go env GOSUMDB | cut -d+ -f1)"`,
		Propose:       propose,
		Runner:        runnerOf,
		Watch:         watch,
		Read:          read,
		Checkers:      []string{"golangci-lint", "staticcheck", "revive", "gofmt", "gofumpt", "goimports"},
		Linters:       linters(),
		Dependencies:  dependencies,
		Break: func(source []byte) []byte {
			return slices.Concat(source, []byte("\nfunc init() { panic(\"broken on purpose\") }\n"))
		},
	}
}

func userSettings(env toolchain.Environment) []string {
	return []string{env.Path("GOENV", env.ConfigHome(), "go/env")}
}

func caches(env toolchain.Environment) []toolchain.Cache {
	// What `go env -w` saved ranks below the environment.
	saved, _ := os.ReadFile(userSettings(env)[0])
	env = append(strings.Split(string(saved), "\n"), env...)
	gopath, _, _ := strings.Cut(env.Path("GOPATH", env.Home(), "go"), ":")
	return []toolchain.Cache{{
		Programs: []string{"go"},
		Dirs: []string{
			env.Path("GOCACHE", env.CacheHome(), "go-build"), env.Path("GOMODCACHE", gopath, "pkg/mod"),
			filepath.Join(gopath, "pkg/sumdb"), env.Get("GOLANGCI_LINT_CACHE"),
		},
	}, {Dirs: toolchain.Under(env.CacheHome(), "golangci-lint", "staticcheck")}}
}

func runnerOf(call script.Call) string {
	// With -json, a package that does not build is not reported in the way that read looks for.
	if call.Program() == "go" && call.Has("test") && !call.Has("run", "tool", "-json") {
		return runner
	}
	return ""
}

var (
	//go:embed go.sh
	goShim string
	//go:embed exec.sh
	execScript string
)

func watch(p *toolchain.Probe) error {
	return errors.Join(p.Shim(goShim, "go"), p.Script("exec", execScript))
}
