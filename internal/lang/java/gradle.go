package java

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

const gradle = "Gradle"

// gradleVariables keeps a build from the user's daemon, which would run it outside any confinement.
func gradleVariables(env toolchain.Environment) []string {
	return []string{"GRADLE_OPTS=" + strings.TrimSpace(env.Get("GRADLE_OPTS")+" -Dorg.gradle.daemon=false")}
}

// watchGradle has every project tested, and no result taken from the build cache.
func watchGradle(p *toolchain.Probe) {
	p.Setenv("GRADLE_OPTS", p.Env.Get("GRADLE_OPTS")+" -Dorg.gradle.continue=true -Dorg.gradle.caching=false")
}

// gradleRunner accepts only test tasks, since Gradle leaves out any task that depends on one that failed.
func gradleRunner(call script.Call) string {
	if !slices.Contains([]string{"gradle", "gradlew"}, call.Program()) || call.Has("--fail-fast", "--no-continue") {
		return ""
	}
	for _, word := range call.Words[1:] {
		if !strings.HasPrefix(word, "-") && word != "clean" && word != "test" && !strings.HasSuffix(word, ":test") {
			return ""
		}
	}
	return gradle
}

var (
	testTask   = lazy.New(`^> Task \S*:test\b *(.*)`)
	failedTask = lazy.New(`^Execution failed for task '([^']+)'`)
)

func readGradle(p *toolchain.Probe) []report.Report {
	if !isJava(p) {
		return nil
	}
	r, ran := readReports(p, gradle, "build", "test-results/*/TEST-*.xml")
	var failing string // the task whose cause of failure is on the next line
	for line := range p.Output {
		if failing != "" && !strings.HasPrefix(line, "> There were failing tests") {
			ran = ran || strings.Contains(failing, ":compile")
			r.Tests = append(r.Tests, report.Test{Unit: failing, Status: report.Error, Message: line})
		}
		failing = ""
		if match := failedTask.FindStringSubmatch(line); match != nil {
			failing = match[1]
		}
		if match := testTask.FindStringSubmatch(line); match != nil {
			ran = true
			if match[1] == "FROM-CACHE" {
				r.Unfinished = "Gradle took results from its build cache: leave out --build-cache"
			}
		}
	}
	if !ran {
		return nil
	}
	return []report.Report{r}
}
