package lab

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/lab/warm"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// An execution runs the commands of one order in a prepared checkout, and collects what their runners report.
type execution struct {
	lab      *Lab
	checkout *warm.Checkout
	files    *script.Files
	order    Order
	// seen counts the results of every try.
	seen Tallies
}

// once runs a command. start is the state of the checkout before it.
func (e *execution) once(ctx context.Context, command string, start warm.Snapshot, only Selection) (Trial, error) {
	probes, env, err := e.watch(only)
	if err != nil {
		return Trial{}, err
	}
	began := time.Now()
	outcome, err := e.checkout.Shell(ctx, e.order.Timeout, command, env)
	if err != nil {
		return Trial{}, err
	}
	took := time.Since(began)
	written, err := start.Written()
	if err != nil {
		return Trial{}, err
	}
	matching := func(patterns ...string) []string {
		return slices.DeleteFunc(slices.Clone(written), func(name string) bool { return !tree.Match(patterns, name) })
	}

	t := Trial{Outcome: outcome, Took: took}
	t.Output = toolchain.Plain(t.Output)
	for i, chain := range e.lab.toolchains {
		probes[i].Output, probes[i].Written = e.output, matching
		for _, r := range chain.Read(probes[i]) {
			r.Toolchain = chain.Name
			t.Reports = append(t.Reports, r)
		}
	}
	// If a runner that dojo knows wrote one of these files, its tests count twice, which does no harm.
	for _, name := range matching(e.lab.reports...) {
		t.Reports = append(t.Reports, readNamed(e.checkout.Path, name))
	}
	e.tidy(t.Reports)
	e.seen.observe(t, mannerOf(only, e.order.Shuffle))
	t.EndsInRunner = len(t.Failures()) > 0 && e.endsInRunner(t)
	return t, nil
}

// watch gives each toolchain a new probe, and returns the environment that leads to them all.
func (e *execution) watch(only Selection) (probes []*toolchain.Probe, env []string, err error) {
	dir := filepath.Join(e.checkout.Scratch, "probes")
	if err := sandbox.RemoveAll(dir); err != nil {
		return nil, nil, err
	}
	env = e.checkout.CommandEnv()
	for i, chain := range e.lab.toolchains {
		p := &toolchain.Probe{
			Root: e.checkout.Path, Files: e.files, Dir: filepath.Join(dir, strconv.Itoa(i)), Env: env,
			Only: only.in(chain.Name, e.checkout.Path), KeepGoing: e.order.KeepGoing, Bypassed: e.order.Bypass, Shuffle: e.order.Shuffle,
		}
		if e.order.TestsOnly {
			p.Bypassed = chain.Checkers
		}
		if err := errors.Join(p.Make(), chain.Watch(p)); err != nil {
			return nil, nil, err
		}
		probes = append(probes, p)
		env = p.Env
	}
	return probes, env, nil
}

// output yields the lines that the last command printed.
func (e *execution) output(yield func(string) bool) {
	if file, err := os.Open(e.checkout.OutputFile()); err == nil {
		defer file.Close()
		toolchain.Lines(file)(yield)
	}
}

// readNamed reads a file that verify.reports names, which holds JUnit XML or TAP.
func readNamed(root, name string) report.Report {
	return toolchain.ReadFile(root, name, func(file io.Reader) report.Report {
		content := bufio.NewReader(file)
		start, _ := content.Peek(512) // a shorter file gives what it has
		if bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("<")) {
			return report.ReadJUnit(name, content)
		}
		streams := report.ReadTAP(toolchain.Lines(content))
		r := toolchain.Merge(report.TAP, streams)
		if len(streams) == 0 {
			r.Unfinished = name + " holds neither JUnit XML nor TAP"
		}
		for i := range r.Tests {
			r.Tests[i].Unit = name
		}
		return r
	})
}

// tidy masks the secrets in what the runners said, shortens it, and numbers the tests that share a name.
// It takes the checkout's path out of names and selectors, since a result may be recalled in another checkout.
func (e *execution) tidy(reports []report.Report) {
	mask := e.checkout.Masker().Mask
	relative := strings.NewReplacer(e.checkout.Path, ".").Replace
	for i, r := range reports {
		reports[i].Unfinished = mask(r.Unfinished)
		for j, t := range r.Tests {
			message := []byte(mask(toolchain.Plain(t.Message)))
			r.Tests[j].Message = string(bytes.ToValidUTF8(message[:min(len(message), report.MaxMessage)], nil))
			r.Tests[j].Unit, r.Tests[j].Name = mask(relative(t.Unit)), mask(relative(t.Name))
			r.Tests[j].Selector = strings.ReplaceAll(t.Selector, e.checkout.Path, anyCheckout)
		}
	}
	report.Number(reports)
}

// endsInRunner reports whether the last thing that a command does is to start the only runner in it.
func (e *execution) endsInRunner(t Trial) bool {
	followed := e.lab.toolchains.Follow(e.files, t.Command)
	if followed.Incomplete {
		return false
	}
	var last string // the runner that the last call starts
	for _, call := range followed.Calls {
		if last != "" {
			return false
		}
		last = e.lab.toolchains.Runner(call)
	}
	onlyShell := !slices.ContainsFunc(followed.Calls, func(call script.Call) bool { return !call.Builtin() })
	return !slices.ContainsFunc(t.Reports, func(r report.Report) bool {
		// A runner may print TAP, and so may a script that calls nothing. verify.reports stands for a runner that dojo does not know.
		printed := r.Runner == report.TAP && (last != "" || onlyShell)
		named := r.Toolchain == "" && len(followed.Calls) == 1
		return r.Runner != last && !printed && !named
	})
}
