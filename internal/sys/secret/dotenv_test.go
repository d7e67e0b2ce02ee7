package secret_test

import (
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/sys/secret"
)

func TestVariablesReadsEveryFormOfALine(t *testing.T) {
	saved := "\ufeffA=1\r\n# B=2\n#C=3\nnot a setting\nexport D = \"x # y\" # why\nE=pa$S1 # why\nF='one\nG=two'\nH= # none\nI=http://host:1/v1"
	want := []string{"A=1", "D=x # y", "E=pa$S1", "F=one\nG=two", "H=", "I=http://host:1/v1"}
	if got := secret.Variables(saved); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
