package check_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// reporting returns a rule of the type SAME that finds one problem, whose message is the trigger that it was told of.
func reporting(name string, triggers ...check.Trigger) check.Rule {
	return check.Rule{Type: "SAME", Name: name, Triggers: triggers, Run: func(_ context.Context, p *check.Pass) error {
		p.Report(check.Finding{Path: "a.txt", Key: name, Message: p.Call.Trigger})
		return nil
	}}
}

func scanOf(t *testing.T, set *check.Set, calls ...check.Call) check.Scan {
	t.Helper()
	scan, err := set.Scan(t.Context(), checktest.New(t).Tree(), calls, check.ScanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return scan
}

func TestWhichRulesListenToATrigger(t *testing.T) {
	set := check.NewSet([]check.Rule{
		reporting(""),
		reporting("python", check.Trigger{Name: check.OnModify, Arg: "*.py"}),
		reporting("daily", check.Trigger{Name: "cron.daily"}),
	}, config.Check{})
	always := check.Call{Check: "SAME"}
	for _, c := range []struct {
		fired string
		files []string
		want  []check.Call
	}{
		{check.AfterScan, nil, []check.Call{always}},
		{"cron.daily", nil, []check.Call{{Check: "daily", Trigger: "cron.daily"}}},
		{check.OnModify, nil, nil},
		{check.OnModify, []string{"a.md"}, []check.Call{always}},
		{check.OnModify, []string{"a.md", "src/b.py"}, []check.Call{
			always, {Check: "python", Trigger: check.OnModify, Files: []string{"src/b.py"}},
		}},
	} {
		if diff := cmp.Diff(c.want, set.Listeners(check.Trigger{Name: c.fired}, c.files)); diff != "" {
			t.Errorf("%s %v:\n%s", c.fired, c.files, diff)
		}
	}
}

func TestRulesOfOneTypeKeepTheirOwnFindings(t *testing.T) {
	set := check.NewSet([]check.Rule{reporting(""), reporting("daily", check.Trigger{Name: "cron.daily"})}, config.Check{})
	scan := scanOf(t, set, set.ForScan("SAME")...)
	told := map[string]string{}
	for _, f := range scan.Findings {
		rule, call := scan.Source(f)
		if rule.Name != f.Rule || call.Trigger != f.Message {
			t.Errorf("%+v is put down to %s on %+v", f, rule.Name, call)
		}
		told[f.Rule] = f.Message
	}
	if diff := cmp.Diff(map[string]string{"SAME": "", "daily": check.AfterScan}, told); diff != "" {
		t.Error(diff)
	}
	if scan.Answers(check.Call{Check: "daily", Trigger: "cron.daily"}) {
		t.Error("a run on one occasion answers for another")
	}
}

func TestARuleWithNoResultIsNotTakenForOneWithNoFindings(t *testing.T) {
	failing := check.Rule{Type: "FAILING", Run: func(_ context.Context, p *check.Pass) error {
		p.Fail("it broke")
		return nil
	}}
	set := check.NewSet([]check.Rule{failing, reporting("")}, config.Check{})
	deleted := check.Call{Check: "gone/check", Trigger: check.AfterScan}
	scan := scanOf(t, set, append(set.ForScan(), deleted)...)

	if scan.Answers(check.Call{Check: "FAILING"}) || scan.Answers(deleted) || len(scan.Faults) != 2 {
		t.Errorf("the faults are %v", scan.Faults)
	}
	if !fault.HasCode(scan.Fault(), check.CodeNoResult) {
		t.Errorf("the error is %v", scan.Fault())
	}
	if !scan.Answers(check.Call{Check: "SAME"}) || len(scan.Findings) != 1 {
		t.Errorf("the other rule found %v", scan.Findings)
	}
}

func TestADisabledRuleIsPassedOverAndIsNotForeign(t *testing.T) {
	set := check.NewSet([]check.Rule{reporting("")}, config.Check{Disable: []string{"same"}})
	call := check.Call{Check: "SAME"}
	if scan := scanOf(t, set, call); len(scan.Findings) > 0 || scan.Fault() != nil || scan.Answers(call) {
		t.Errorf("got %+v", scan.Report)
	}
	if set.Foreign(call) || !set.Foreign(check.Call{Check: "ANOTHER"}) {
		t.Error("only a rule that is neither enabled nor disabled is another program's")
	}
}
