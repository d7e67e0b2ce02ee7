//go:build cgo

package incomplete_test

import (
	"fmt"
	"testing"

	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/incomplete"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestReportsUnfinishedFunctionsAndNotEveryNote(t *testing.T) {
	checktest.New(t, incomplete.Rule()).WantMarked("testdata/gaps.txtar")
}

func TestTheMissingPartMustBeWritten(t *testing.T) {
	const (
		idle    = "fn flush(&mut self) {\n%s\n}\n"
		partial = "fn area(s: Shape) -> u8 {\nmatch s {\nSquare(n) => n * n,\n%s\n}\n}\n"
	)
	gaps := map[string]string{idle: "// TODO: write", partial: "Line(n) => todo!(),"}
	repo := checktest.New(t, incomplete.Rule())
	for _, c := range []struct{ frame, repair, want string }{
		{idle, "self.out.write(&self.buffer);", ""},
		{idle, "", "computes nothing"},
		{idle, `println!("flushing");`, "computes nothing"},
		{idle, "unimplemented!()", "still fails"},
		{partial, "Line(n) => n,", ""},
		{partial, "", "gained no code"},
		{partial, "Line(n) => 0,", "gained no code"},
		{partial, "Line(n) => unreachable!(),", "gained no code"},
		{partial, "Line(n) => unimplemented!(),", "still fails"},
	} {
		repo.Commit(gittest.Files{"a.rs": fmt.Sprintf(c.frame, gaps[c.frame])})
		repo.WantObjection(c.want, gittest.Files{"a.rs": fmt.Sprintf(c.frame, c.repair)})
	}
}
