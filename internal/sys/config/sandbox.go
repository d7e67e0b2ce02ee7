package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// ExpandPaths returns the settings with each path in work.readable and work.writable made absolute, given the user's home folder.
func (c Config) ExpandPaths(home string) (Config, error) {
	c.Work.Readable, c.Work.Writable = slices.Clone(c.Work.Readable), slices.Clone(c.Work.Writable)
	for key, paths := range map[string][]string{"readable": c.Work.Readable, "writable": c.Work.Writable} {
		for i, path := range paths {
			if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
				paths[i] = filepath.Join(home, rest)
			} else if !filepath.IsAbs(path) {
				return Config{}, fault.Input("config", "in your own config.toml, work.%s: %q must start with / or ~/", key, path)
			}
		}
	}
	return c, nil
}

var (
	variablePattern = lazy.New(`^[A-Za-z_]\w*\*?$`)
	hostPattern     = lazy.New(`^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*\.?|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?$`)
)

// validateOpenings checks what one table opens in the sandbox, and returns the key of the first mistake.
func validateOpenings(table string, env, hosts []string) (string, error) {
	for _, name := range env {
		if !variablePattern.MatchString(name) {
			name, _, _ = strings.Cut(name, "=")
			const form = `%s.env: give only a variable's name, like "DATABASE_URL" or "APP_*", in the entry for %q`
			return table + ".env", fmt.Errorf(form, table, name)
		}
	}
	for _, host := range hosts {
		switch {
		case !hostPattern.MatchString(host):
			const form = `%s.hosts: %q must be a host with no scheme or path, like "example.com", "*.example.com" or "example.com:8443"`
			return table + ".hosts", fmt.Errorf(form, table, host)
		case host == "localhost" || host == "127.0.0.1":
			return table + ".hosts", fmt.Errorf(`%s.hosts: %q needs its port, like "localhost:8080"`, table, host)
		}
	}
	return "", nil
}

func (v Verify) validateOpenings() (string, error) {
	const mostPorts, highestPort = 64, 65535
	if len(v.Ports) > mostPorts {
		return "verify.ports", fmt.Errorf("verify.ports has more than the limit of %d ports", mostPorts)
	}
	for _, port := range v.Ports {
		if port < 1 || port > highestPort {
			return "verify.ports", fmt.Errorf("verify.ports: %d must be from 1 to %d", port, highestPort)
		}
	}
	return validateOpenings("verify", v.Env, v.Hosts)
}

// Endpoints returns the hosts and ports together, as a sandbox takes them.
func (v Verify) Endpoints() []string {
	endpoints := slices.Clone(v.Hosts)
	for _, port := range v.Ports {
		endpoints = append(endpoints, "localhost:"+strconv.Itoa(port))
	}
	return endpoints
}
