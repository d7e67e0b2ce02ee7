package sandbox_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
	"github.com/dojo/dojo/internal/sys/testenv"
)

// withMounts runs a test in a process with mounts of its own, after a script has arranged them.
func withMounts(t *testing.T, script string, test func(*testing.T)) {
	const marker = "HAS_OWN_MOUNTS"
	if os.Getenv(marker) != "" {
		test(t)
		return
	}
	if support := proc.Confinement(); support.Mechanism != sandbox.Namespaces {
		testenv.Missing(t, "user namespaces ("+support.Shortfall+")")
	}
	cmd := exec.CommandContext(t.Context(), testenv.Require(t, "unshare"), "--user", "--map-root-user", "--mount",
		"sh", "-ec", script+`; exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

// A world usually lies in /tmp, where a layer takes every write. Anywhere else, the read-only root has to stop them.
func TestNoWriteReachesTheSystem(t *testing.T) {
	withMounts(t, `mount -t tmpfs tmpfs /mnt; export TMPDIR=/mnt GOTMPDIR=/mnt`, TestNoWriteReachesTheUser)
}

func TestTheResolversSettingsAreReadThroughALinkIntoRun(t *testing.T) {
	const likeUbuntu = `mount -t tmpfs tmpfs /run; mkdir /run/resolve; echo 'nameserver 127.0.0.1' >/run/resolve/stub
		echo users >/run/resolve/other; mount -t tmpfs tmpfs /etc; ln -s ../run/resolve/stub /etc/resolv.conf`
	withMounts(t, likeUbuntu, func(t *testing.T) {
		eachMechanism(t, func(t *testing.T, w *world) {
			w.policy.Needs = w.policy.With(sandbox.Personal(w.policy.UserEnv))
			if got, _ := w.run(`cat /etc/resolv.conf /run/resolve/other 2>/dev/null`); got != "nameserver 127.0.0.1\n" {
				t.Errorf("got %q", got)
			}
		})
	})
}
