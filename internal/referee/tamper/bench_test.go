//go:build cgo

package tamper_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/referee/tamper"
)

// BenchmarkTestFile edits every test in a file, beside code that singles out a value. The time should grow as the file does.
func BenchmarkTestFile(b *testing.B) {
	for _, size := range []int{500, 2000, 8000} {
		suite := func(name string) string {
			var text strings.Builder
			text.WriteString("package m\n")
			for i := range size {
				fmt.Fprintf(&text, "func Test%s%d(t *testing.T) {\n\tif %[1]s(%[2]d) != %[2]d { //nolint:all\n\t\tt.Fatal()\n\t}\n}\n", name, i)
			}
			return text.String()
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			rig := labtest.New(b)
			base := rig.Commit(files{"m.go": "package m\nfunc F(n int) int { return n }\n", "m_test.go": suite("F")})
			head := rig.Commit(files{"m.go": "package m\nfunc G(n int) int { if n == 77 { return 0 }; return n }\n", "m_test.go": suite("G")})
			for b.Loop() {
				refereetest.Judge(b, rig, base, head, referee.Options{}, tamper.Gate())
			}
		})
	}
}
