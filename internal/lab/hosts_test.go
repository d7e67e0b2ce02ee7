package lab_test

import (
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAHostThatIsUndecidedWhenTheCommandEndsIsRefused(t *testing.T) {
	rig := confined(t, gittest.Files{"test.sh": `touch $OUT/begun; sleep 300`})
	rig.Require("curl")
	rig.Config.Verify.Commands = []string{"sh test.sh"}
	deps := rig.Deps()
	checkout, _, err := lab.New(deps).OpenForWork(t.Context(), "task", rig.Git("rev-parse", "HEAD"))
	if err != nil {
		t.Fatal(err)
	}
	// The request has dojo run the tests, to see what hosts they use. The command gives up once they have begun.
	const givesUp = `curl -fsS http://late.test/ & until test -f $OUT/begun; do sleep 0.05; done; exit 1`
	outcome, err := checkout.Shell(t.Context(), 0, givesUp, checkout.Env())
	if !slices.Equal(checkout.Standing.Refused, []string{"late.test:80"}) || len(outcome.Refusals) != 1 {
		t.Errorf("refused %q, and said %q", checkout.Standing.Refused, outcome.Refusals)
	}
	if err := errors.Join(err, checkout.Remove(t.Context())); err != nil {
		t.Fatal(err)
	}
	records, _ := filepath.Glob(deps.Workspaces.Path("checkouts", "*")) // the pattern is valid
	for _, record := range records {
		held := flock.New(record)
		if free, err := held.TryLock(); !free || held.Close() != nil {
			t.Errorf("%s is still in use: %v", record, err)
		}
	}
}

func TestARegistryOnThisMachineThatOnlyItsToolKnowsIsReached(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0")
	if err != nil {
		t.Skip("this machine has one loopback address")
	}
	defer listener.Close()
	go func() { _ = http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})) }()
	fetch := "curl -fsS http://" + listener.Addr().String()
	rig := confined(t, gittest.Files{"build.script": ""})
	rig.Require("curl")
	rig.Config.Verify.Commands = []string{fetch}
	deps := rig.Deps()
	chain := deps.Toolchains[0]
	chain.Manifests, chain.AskRegistries = []string{"build.script"}, fetch
	deps.Toolchains = toolchain.Set{chain}
	for _, commit := range []string{rig.Git("rev-parse", "HEAD"), change(rig, gittest.Files{"a": ""})} {
		run, err := lab.New(deps).Run(t.Context(), commit, fetch)
		if err != nil || !run.Trials[0].Succeeded() {
			t.Error(run.Trials, err)
		}
	}
}
