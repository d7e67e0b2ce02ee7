package toolchain

import (
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/script"
)

// RunnerVariable is set by the hook that watches a runner, for all that the runner starts.
// Where it is set every hook stands aside, so a test that runs a runner does not add to the results.
const RunnerVariable = "DOJO_RUNNER"

// A Probe is how one toolchain watches one command, which runs as the user wrote it.
// Its hooks lie in a folder, where they also find what is asked of them:
//
//	only        if it exists, the selectors of the tests to run, one on each line
//	keep-going  if it exists, failing tests must not stop the runner or fail it
//	bypassed    if it exists, the programs that are to pass without running, one on each line
//	shuffle     if it exists, the seed of a random order for the tests
//	out/        a file of results for each process
type Probe struct {
	// Root is the checkout, and Files what its commit holds.
	Root  string
	Files *script.Files
	// Dir is the probe's folder, which the command may write to.
	Dir string
	// Env is the command's environment, which [Toolchain.Watch] adds to.
	Env Environment
	// Only, if not nil, holds the selectors of the tests to run. A runner may run more.
	Only []string
	// KeepGoing asks that the command go on past tests that fail, as if they had passed.
	KeepGoing bool
	// Bypassed names the programs that are to pass without running.
	Bypassed []string
	// Shuffle, unless it is 0, is the seed of a random order for the tests. A runner may keep its own.
	Shuffle int

	// These are set when the command has ended.

	// Output yields the lines that it printed, without colours.
	Output iter.Seq[string]
	// Written lists the files in the checkout that it made or changed, and that match some patterns.
	Written func(patterns ...string) []string
}

// Make creates the probe's folder.
func (p *Probe) Make() error {
	err := errors.Join(os.MkdirAll(filepath.Join(p.Dir, "out"), 0o700), os.MkdirAll(filepath.Join(p.Dir, "bin"), 0o700))
	if p.Only != nil {
		err = errors.Join(err, os.WriteFile(filepath.Join(p.Dir, "only"), []byte(strings.Join(p.Only, "\n")), 0o600))
	}
	if p.KeepGoing {
		err = errors.Join(err, os.WriteFile(filepath.Join(p.Dir, "keep-going"), nil, 0o600))
	}
	if p.Shuffle != 0 {
		err = errors.Join(err, os.WriteFile(filepath.Join(p.Dir, "shuffle"), []byte(strconv.Itoa(p.Shuffle)), 0o600))
	}
	if len(p.Bypassed) > 0 {
		list := []byte(strings.Join(p.Bypassed, "\n"))
		err = errors.Join(err, os.WriteFile(filepath.Join(p.Dir, "bypassed"), list, 0o600), p.Shim(bypass, p.Bypassed...))
	}
	return err
}

// Setenv sets a variable for the command.
func (p *Probe) Setenv(name, value string) { p.Env = append(p.Env, name+"="+value) }

// Prepend puts a value before the one that a variable has, if any.
func (p *Probe) Prepend(name, value, separator string) {
	p.Setenv(name, strings.TrimSuffix(value+separator+p.Env.Get(name), separator))
}

// Script writes a shell script in the probe's folder, which it knows as $probe.
func (p *Probe) Script(name, text string) error {
	return os.WriteFile(filepath.Join(p.Dir, name), []byte("#!/bin/sh\nprobe="+script.Quote(p.Dir)+"\n"+text), 0o700)
}

const bypass = "exit 0\n"

//go:embed shim.sh
var shimStart string

// Shim puts a script on the PATH in front of each of some programs that is there. The script runs the
// real one as "$program". Unlike a variable, that survives a makefile which sets the variable itself.
func (p *Probe) Shim(text string, programs ...string) (err error) {
	programs = slices.DeleteFunc(slices.Clone(programs), func(program string) bool { return !p.Env.Has(program) })
	for _, program := range programs {
		err = errors.Join(err, p.Script(filepath.Join("bin", program), shimStart+text))
	}
	if len(programs) > 0 {
		p.Prepend("PATH", filepath.Join(p.Dir, "bin"), ":")
	}
	return err
}

// Results reads each file that the hooks left in out/, the oldest first.
func (p *Probe) Results(read func(lines iter.Seq[string]) report.Report) (reports []report.Report) {
	dir := filepath.Join(p.Dir, "out")
	entries, _ := os.ReadDir(dir) // a command that removed the folder has no results
	written := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			written[entry.Name()] = info.ModTime()
		}
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return written[a.Name()].Compare(written[b.Name()]) })
	for _, entry := range entries {
		reports = append(reports, ReadFile(dir, entry.Name(), func(file io.Reader) report.Report { return read(Lines(file)) }))
	}
	return reports
}

// Records returns the reports of hooks that write [report.ReadRecords].
func (p *Probe) Records() []report.Report {
	reports := p.Results(report.ReadRecords)
	for _, r := range reports {
		for i, t := range r.Tests {
			r.Tests[i].Unit = p.Relative(t.Unit)
		}
	}
	return reports
}

// Relative returns a path in the checkout as one from its root. Anything else stays as it is.
func (p *Probe) Relative(name string) string {
	if rel, err := filepath.Rel(p.Root, name); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return name
}
