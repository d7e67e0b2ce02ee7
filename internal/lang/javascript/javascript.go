// Package javascript is the toolchain of JavaScript and TypeScript: node --test, Jest,
// Vitest, Mocha, AVA and whatever prints TAP, installed by npm, pnpm, Yarn or Bun.
package javascript

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
)

const nodeTest = "node:test"

// Toolchain returns the toolchain.
func Toolchain() toolchain.Toolchain {
	const getNode = "install Node.js from https://nodejs.org"
	return toolchain.Toolchain{
		Name: "JavaScript",
		Programs: map[string]string{
			"node": getNode, "npm": getNode, "npx": getNode,
			"pnpm": "install pnpm, as with `npm install -g pnpm`",
			"yarn": "install Yarn, as with `npm install -g corepack`",
			"bun":  "install Bun from https://bun.sh",
		},
		Runtime:    map[string]string{"npm": "node", "npx": "node", "pnpm": "node", "yarn": "node"},
		Extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
		Manifests: []string{
			"**/{package.json,package-lock.json,npm-shrinkwrap.json,.npmrc,pnpm-lock.yaml,pnpm-workspace.yaml,.pnpmfile.*}",
			"**/{yarn.lock,.yarnrc,.yarnrc.yml,bun.lock,bun.lockb,bunfig.toml,binding.gyp}",
		},
		RunnerSettings: []string{
			"**/{jest,vitest,playwright,cypress,ava}.{config,workspace}.*", "**/karma.conf.*", "**/.mocharc*",
			"**/mocha.opts", "**/.nycrc*",
		},
		Installed: []string{"node_modules"},
		Traces:    []string{"**/.yarn", "**/.pnp.*", "**/.husky"},
		// A package manager sets these for a script, so they are there when dojo is started by one.
		Foreign: []string{
			"NODE_ENV", "NODE_TEST_CONTEXT", "INIT_CWD", "PROJECT_CWD",
			"npm_package_*", "npm_lifecycle_*", "npm_config_local_prefix", "npm_command",
		},
		SearchPaths:  []string{"NODE_PATH"},
		Variables:    func(env toolchain.Environment) []string { return []string{"PNPM_HOME=" + pnpmHome(env)} },
		UserSettings: userSettings,
		Caches:       caches,
		Needed: []string{
			"NODE_OPTIONS", "npm_config_*", "NPM_CONFIG_*", "pnpm_config_*", "PNPM_HOME", "YARN_*", "COREPACK_*", "BUN_*",
			"NPM_TOKEN", "NODE_AUTH_TOKEN", "NVM_DIR", "VOLTA_HOME", "PLAYWRIGHT_BROWSERS_PATH", "CYPRESS_CACHE_FOLDER", "PUPPETEER_*",
		},
		Readable: []string{
			"NVM_DIR", "npm_config_cafile", "NPM_CONFIG_CAFILE", "YARN_*CA_FILE_PATH", "npm_config_nodedir", "npm_config_python",
			"PLAYWRIGHT_BROWSERS_PATH", "CYPRESS_CACHE_FOLDER", "PUPPETEER_CACHE_DIR", "PUPPETEER_EXECUTABLE_PATH",
		},
		Installations: func(env toolchain.Environment) []string {
			return []string{env.Path("VOLTA_HOME", env.Home(), ".volta")}
		},
		RegistrySettings: []string{".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"},
		AskRegistries:    `npm config get registry; yarn config get registry; yarn config get npmRegistryServer`,
		Propose:          propose,
		Expand:           expand,
		Runner:           runnerOf,
		Watch:            watch,
		Release:          release,
		Read:             read,
		Checkers:         []string{"eslint", "prettier", "biome", "oxlint", "standard", "xo", "jshint", "tsd", "stylelint", "tsc --noEmit"},
		Linters:          linters(),
		Dependencies:     dependencies,
		Break:            breakSource,
	}
}

func userSettings(env toolchain.Environment) []string {
	npm := env.Path("npm_config_userconfig", env.Path("NPM_CONFIG_USERCONFIG", env.Home(), ".npmrc"))
	others := toolchain.Under(env.Home(), ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".volta/tools/user/platform.json", ".nodenv/version")
	global := env.Path("npm_config_globalconfig", env.Get("NPM_CONFIG_GLOBALCONFIG"))
	return append(others, npm, global, filepath.Join(env.ConfigHome(), "pnpm/rc"))
}

// pnpmHome stands in for the user's. pnpm installs there the version of itself that a
// project asks for, beside the user's global programs, which no command should be able to write.
func pnpmHome(env toolchain.Environment) string { return filepath.Join(env.CacheHome(), "dojo-pnpm") }

// pnpmLocks returns where pnpm keeps its locks whatever TMPDIR is, or "".
// Anyone can put a symbolic link there, and the sandbox must not open what that leads to.
func pnpmLocks(env toolchain.Environment) string {
	dir := "/tmp/pnpm-store-operation-locks-" + strconv.Itoa(os.Getuid())
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return ""
	}
	if !env.Has("pnpm") && !env.Has("npx") {
		return ""
	}
	return dir
}

func caches(env toolchain.Environment) []toolchain.Cache {
	npm := env.Path("npm_config_cache", env.Path("NPM_CONFIG_CACHE", env.Home(), ".npm"))
	yarn := env.CacheHome()
	if os.Getuid() == 0 && runtime.GOOS == "linux" && env.Has("yarn") {
		yarn = "/usr/local/share/.cache" // where Yarn 1 keeps root's
	}
	return []toolchain.Cache{
		{Programs: []string{"npm"}, Dirs: []string{npm}},
		{Programs: []string{"corepack"}, Dirs: []string{env.Path("COREPACK_HOME", env.CacheHome(), "node/corepack")}},
		{Dirs: append(toolchain.Under(env.CacheHome(), "pnpm", "node-gyp", "puppeteer"),
			env.Path("PLAYWRIGHT_BROWSERS_PATH", env.CacheHome(), "ms-playwright"),
			env.Path("CYPRESS_CACHE_FOLDER", env.CacheHome(), "Cypress"))},
		{Programs: []string{"pnpm", "npx"}, Dirs: []string{pnpmHome(env), env.Get("npm_config_store_dir")}, LockDirs: []string{pnpmLocks(env)}},
		{Programs: []string{"yarn"}, Dirs: []string{
			env.Path("YARN_CACHE_FOLDER", yarn, "yarn"), env.Path("YARN_GLOBAL_FOLDER", env.Home(), ".yarn/berry"),
		}},
		{Programs: []string{"bun"}, Dirs: []string{env.Path("BUN_INSTALL_CACHE_DIR", env.Home(), ".bun/install/cache")}},
	}
}

// breakSource adds a statement that compilers and linters let pass, since a script often runs those before its tests.
func breakSource(source []byte) []byte {
	const throw = `/* eslint-disable */
// biome-ignore format: on purpose
// prettier-ignore
if ("x".length > 0) { throw new Error("broken on purpose") }
`
	if len(source) > 0 && source[len(source)-1] != '\n' {
		return slices.Concat(source, []byte("\n"+throw))
	}
	return slices.Concat(source, []byte(throw))
}

// unwrap returns the call that a launcher such as npx or c8 starts.
func unwrap(call script.Call) script.Call {
	if !slices.Contains([]string{"npx", "bunx", "c8", "nyc", "cross-env", "pnpm", "yarn"}, call.Program()) {
		return call
	}
	for i, word := range call.Words[1:] {
		// Anything that may take a value is passed over, so this gives up rather than guess.
		if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && word != "exec" {
			return unwrap(call.From(i + 1))
		}
		if slices.Contains([]string{"-r", "--recursive", "--filter", "-F"}, word) {
			break
		}
	}
	return call
}

func runnerOf(call script.Call) string {
	call = unwrap(call)
	switch program := call.Program(); {
	case program == "jest":
		return "Jest"
	case program == "vitest":
		return "Vitest"
	case program == "mocha" || program == "_mocha":
		return "Mocha"
	case program == "ava":
		return "AVA"
	case program == "tape" || program == "tap":
		return report.TAP
	case program != "node" && program != "tsx":
		return ""
	case call.Has("--test") || len(call.Words) == 2 && tree.IsTest(call.Words[1]):
		return nodeTest
	}
	return ""
}

//go:embed hooks
var hooks embed.FS

// nodeShim puts the hook back in NODE_OPTIONS that the command has set.
const nodeShim = `case $NODE_OPTIONS in
*"$probe"*) ;;
*) export NODE_OPTIONS="--require \"$probe/node_modules/preload.cjs\" $NODE_OPTIONS" ;;
esac
exec "$program" "$@"
`

func watch(p *toolchain.Probe) error {
	modules, err := fs.Sub(hooks, "hooks")
	if err != nil {
		return err
	}
	// In a folder of this name, the hooks are left out of a project's coverage.
	dir := filepath.Join(p.Dir, "node_modules")
	p.Prepend("NODE_OPTIONS", `--require "`+filepath.Join(dir, "preload.cjs")+`"`, " ")
	// These two would replay a task's old output in place of running it.
	p.Setenv("TURBO_FORCE", "true")
	p.Setenv("NX_SKIP_NX_CACHE", "true")
	return errors.Join(os.CopyFS(dir, modules), p.Shim(nodeShim, "node"))
}

// read also takes the TAP in the command's output, which is where tape and tap report, whatever language prints it.
func read(p *toolchain.Probe) []report.Report {
	reports := p.Records()
	nodeReported := slices.ContainsFunc(reports, func(r report.Report) bool { return r.Runner == nodeTest })
	for _, stream := range report.ReadTAP(p.Output) {
		// A runner that has reported already may have printed its results as TAP too.
		fromNode := nodeReported && (stream.Runner == report.NodeTAP || stream.Unfinished != "")
		repeats := slices.ContainsFunc(reports, func(r report.Report) bool {
			return r.Runner != report.TAP && r.Runner != nodeTest && len(r.Tests) == len(stream.Tests)
		})
		if !fromNode && !repeats {
			reports = append(reports, stream)
		}
	}
	return reports
}
