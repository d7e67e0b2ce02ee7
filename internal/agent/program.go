package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Program is an agent that the settings define. It gives an [Adapter] its name, probe and needs.
type Program struct {
	// Agent names its [agents.NAME] table, and Setting is the key there that holds Args.
	Agent, Setting string
	Args           []string
}

// Name implements [Adapter].
func (p Program) Name() string { return p.Agent }

// Probe counts a program that exists as logged in, since there is no way to ask it.
func (p Program) Probe(_ context.Context, env []string) Provider {
	if len(p.Args) == 0 {
		return Provider{Name: p.Agent, Fix: p.installFix()}
	}
	// A relative path is in the checkout, which does not exist yet.
	inCheckout := strings.Contains(p.Args[0], "/") && !filepath.IsAbs(p.Args[0])
	if _, err := proc.LookPath(p.Args[0], env); err != nil && !inCheckout {
		cause, fix := p.whyNotRun("/", env, err)
		return Provider{Name: p.Agent, Fix: cause + "; " + fix}
	}
	return Provider{Name: p.Agent, Found: true, LoggedIn: true, Billing: "not reported"}
}

// Needs opens the program, and the files that its arguments name. The settings say what else it needs.
func (p Program) Needs([]string) (n Needs) {
	for _, arg := range p.Args {
		if info, err := os.Stat(arg); err == nil && filepath.IsAbs(arg) && !info.IsDir() {
			n.Read = append(n.Read, toolchain.Program(arg)...)
		}
	}
	return n
}

func (p Program) installFix() string {
	return fmt.Sprintf("install the program, or correct `%s` under [agents.%s]", p.Setting, p.Agent)
}

// settingsFix says what to check when the program runs, but gets nowhere.
func (p Program) settingsFix() string {
	const fix = "check that `%s` under [agents.%s] runs by hand, and that `env` and `hosts` there name all that it needs"
	return fmt.Sprintf(fix, p.Setting, p.Agent)
}

// whyNotRun explains the error from running the program in dir. The system's own
// words mislead: for a missing interpreter, it says that the script does not exist.
func (p Program) whyNotRun(dir string, env []string, err error) (cause, fix string) {
	if len(p.Args) == 0 {
		return "it has no program", p.installFix()
	}
	name := p.Args[0]
	path := locate(name, dir, env)
	if path == "" {
		return name + " is not found", p.installFix()
	}
	if _, denied := exec.LookPath(path); errors.Is(denied, fs.ErrPermission) {
		return name + " is not executable", fmt.Sprintf("run `chmod +x %s`, and commit that if it is in the repository", name)
	}
	head := headOf(path)
	switch interpreter := interpreterIn(head); {
	case interpreter != "" && locate(interpreter, dir, nil) == "":
		cause = fmt.Sprintf("the interpreter of %s, %q, is not found", name, interpreter)
		return cause, "install it, or correct the script's first line"
	case interpreter != "":
		const hidden = "if the sandbox hides its interpreter, %q, add that to `readable` under [work] in your own config.toml"
		return err.Error(), fmt.Sprintf(hidden, interpreter)
	case head != "" && !strings.Contains(head, "\x00"):
		return name + " is a script that names no interpreter", "begin it with a line like #!/bin/sh"
	}
	return err.Error(), p.settingsFix()
}

// locate returns the file that a program's name stands for, even if it cannot be run, or "".
func locate(name, dir string, env []string) string {
	var folders []string
	switch {
	case filepath.IsAbs(name):
		folders = []string{"/"}
	case strings.Contains(name, "/"):
		folders = []string{dir}
	default:
		if path, err := proc.LookPath(name, env); err == nil {
			return path
		}
		folders = filepath.SplitList(proc.Getenv(env, "PATH"))
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(folder) && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

// headOf returns as much of a file as the system reads to learn how to run it.
func headOf(path string) string {
	const size = 256
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size)) // what cannot be read explains nothing
	return string(head)
}

// interpreterIn returns what a script's first line names, or "". A carriage return is part of it, as it is to the kernel.
func interpreterIn(script string) string {
	line, _, _ := strings.Cut(script, "\n")
	rest, isScript := strings.CutPrefix(line, "#!")
	words := strings.FieldsFunc(rest, func(r rune) bool { return r == ' ' || r == '\t' })
	if !isScript || len(words) == 0 {
		return ""
	}
	return words[0]
}
