package java_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAFormatterInTheBuildStandsAsideOnlyForExperiments(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.WithRunners()
	rig.Require("mvn")
	commit := rig.Commit(gittest.Files{"src/main/java/A.java": "class A {}  \n", "pom.xml": `<project>
<modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<build><plugins><plugin>
  <groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId><version>2.43.0</version>
  <configuration><java><trimTrailingWhitespace/></java></configuration>
  <executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions>
</plugin></plugins></build></project>`})
	for _, testsOnly := range []bool{true, false} {
		trial := rig.Try(lab.Order{Commit: commit, Commands: []string{"mvn -B validate"}, Once: true, TestsOnly: testsOnly})
		if trial.Passed() != testsOnly {
			t.Errorf("with only tests %v: %v", testsOnly, trial)
		}
	}
}
