package javascript_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
)

func TestRunners(t *testing.T) { labtest.ConformAll(t, "testdata") }
