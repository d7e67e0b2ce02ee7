package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Confinement returns the best mechanism that is seen to work on this machine. It tries them once.
func Confinement() sandbox.Support { return confinement() }

var confinement = sync.OnceValue(func() (support sandbox.Support) {
	var failures []string
	for _, mechanism := range sandbox.Candidates() {
		err := probe(mechanism)
		if err == nil {
			support.Mechanism = mechanism
			break
		}
		failures = append(failures, fmt.Sprintf("%s: %v", mechanism, err))
	}
	support.Shortfall = strings.Join(failures, "; ")
	return support
})

// probe sees that a confined shell can write where it may, and can neither read nor write where it may not.
func probe(mechanism sandbox.Mechanism) error {
	dir, err := os.MkdirTemp("", "dojo-probe-")
	if err != nil {
		return err
	}
	defer func() { _ = sandbox.RemoveAll(dir) }()
	in := func(name string) string { return filepath.Join(dir, name) }
	err = errors.Join(
		os.Mkdir(in("open"), 0o700),
		os.Mkdir(in("closed"), 0o700),
		os.WriteFile(in("closed/key"), []byte("key\n"), 0o600),
	)
	if err != nil {
		return err
	}
	var output strings.Builder
	_, err = Run(context.Background(), Command{
		Args: []string{"/bin/sh", "-c", `read key <../closed/key; echo >../outside; echo "[$key]" >inside`},
		Dir:  in("open"), Stderr: &output,
		Policy: &sandbox.Policy{
			Mechanism: mechanism, Stores: []string{in("store")}, TempStore: in("temp"),
			Needs: sandbox.Needs{Closed: []string{in("closed")}, Write: []string{in("open")}},
		},
	})
	inside, _ := os.ReadFile(in("open/inside")) // if it is absent, it has the wrong content
	_, statErr := os.Stat(in("outside"))
	wroteOutside := statErr == nil
	switch {
	case err != nil:
		return errors.New(strings.TrimPrefix(err.Error(), "cannot run /bin/sh: "))
	case len(inside) == 0:
		return fmt.Errorf("a command cannot work under it: %s", strings.TrimSpace(output.String()))
	case string(inside) != "[]\n" || wroteOutside:
		return errors.New("it does not keep a command from files")
	}
	return nil
}
