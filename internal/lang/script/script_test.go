package script_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

func TestFollow(t *testing.T) {
	repo := gittest.New(t)
	trees := tree.NewSource(repo.Repo)
	defer trees.Close()
	head, err := trees.Commit(t.Context(), repo.Commit(gittest.Files{
		"Makefile":         "GO ?= go\r\nall: vet test\r\nvet: ; $(GO) vet\r\ntest: vet\r\n\t@$(GO) test \\\r\n\t  ./...\r\nloop:\r\n\t$(MAKE) loop\r\n",
		"sub/Makefile":     "include more.mk\ntest:\n\tpytest\n",
		"run.sh":           "#!/bin/sh\nset -e\n(cd web && npm test)\nenv A=1 timeout 5m cargo test\n",
		"web/package.json": `{"scripts": {"pretest": "tsc", "test": "jest 'a b'", "posttest": "eslint ."}}`,
	}))
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		"make":                         ".: go vet; .: go test ./...",
		"./run.sh":                     "web: tsc; web: jest 'a b'; web: eslint .; .: cargo test",
		"go test $(go list ./...)":     ".: go test '$(go list ./...)'",
		"cd web && pnpm vitest":        "web: pnpm vitest",
		"cd web && pnpm -r test":       "incomplete",
		"make -C sub test":             "sub: pytest; incomplete",
		"make loop":                    "incomplete",
		"for a in b; do pytest; done":  ".: pytest; incomplete",
		"go test >log":                 ".: go test; incomplete",
		`pytest; echo "$(a)"; [[ b ]]`: ".: pytest; .: test; .: test",
		"if then":                      "incomplete",
	} {
		followed := app.Toolchains().Follow(script.NewFiles(t.Context(), head), command)
		var got []string
		for _, call := range followed.Calls {
			got = append(got, call.Dir+": "+call.String())
		}
		if followed.Incomplete {
			got = append(got, "incomplete")
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
