package workspace

import (
	"os"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// toolNeeds holds what the tools need in one checkout. Each part is worked out once, when it is first asked for.
type toolNeeds struct {
	userEnv func() []string
	caches  func() (dirs, locks []string)
	// Only setup commands get the logins to registries.
	withLogins, withoutLogins sandboxNeeds
}

// sandboxNeeds are the variables, and all else, that the tools need in a sandbox.
type sandboxNeeds struct {
	env    func() []string
	access func() sandbox.Needs
}

func (m *Manager) newToolNeeds(checkout string) toolNeeds {
	userEnv := sync.OnceValue(func() []string {
		env := proc.Without(m.repo.Env(), "PWD", "OLDPWD", "TMPDIR", "HUSKY")
		return m.tools.Isolate(env, m.repo.Root, checkout)
	})
	return toolNeeds{
		userEnv:       userEnv,
		caches:        sync.OnceValues(func() ([]string, []string) { return m.tools.Caches(userEnv()) }),
		withLogins:    m.newSandboxNeeds(userEnv, true),
		withoutLogins: m.newSandboxNeeds(userEnv, false),
	}
}

func (m *Manager) newSandboxNeeds(userEnv func() []string, logins bool) sandboxNeeds {
	return sandboxNeeds{
		env: sync.OnceValue(func() []string { return m.tools.Needed(proc.WithoutSecrets(userEnv()), logins) }),
		access: sync.OnceValue(func() sandbox.Needs {
			n := m.tools.Access(userEnv(), logins)
			n.Read = WithoutWhole(n.Read, append(sandbox.Homes(userEnv()), m.Closed()...))
			return n
		}),
	}
}

// WithoutWhole returns the paths that exist, less any that is one of the folders itself.
// Otherwise a home folder on the PATH would open all of it to the sandbox.
func WithoutWhole(paths, folders []string) []string {
	var guarded []os.FileInfo
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil {
			guarded = append(guarded, info)
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || slices.ContainsFunc(guarded, func(folder os.FileInfo) bool { return os.SameFile(info, folder) })
	})
}
