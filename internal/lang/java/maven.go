package java

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// mavenCheckers are the properties that turn off the plugins which only look at code, or lay it out.
func mavenCheckers() []string {
	return []string{
		"checkstyle.skip", "pmd.skip", "cpd.skip", "spotbugs.skip",
		"spotless.check.skip", "spring-javaformat.validate.skip", "fmt.skip", "formatter.skip", "impsort.skip",
	}
}

// watchMaven gives Maven its properties through MAVEN_OPTS, which mvn and mvnw of every version read.
func watchMaven(p *toolchain.Probe) {
	if p.KeepGoing {
		p.Prepend("MAVEN_OPTS", "-Dmaven.test.failure.ignore=true", " ")
	}
	for _, property := range mavenCheckers() {
		if slices.Contains(p.Bypassed, property) {
			p.Prepend("MAVEN_OPTS", "-D"+property+"=true", " ")
		}
	}
	if p.Shuffle != 0 {
		p.Prepend("MAVEN_OPTS", "-Dsurefire.runOrder=random -Dsurefire.runOrder.random.seed="+strconv.Itoa(p.Shuffle), " ")
	}
	if len(p.Only) > 0 {
		const tolerant = " -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
		p.Prepend("MAVEN_OPTS", "-Dtest="+strings.Join(p.Only, ",")+tolerant, " ")
	}
}

var (
	surefire     = lazy.New(`^\[INFO\] --- (maven-)?surefire(-plugin)?:`)
	mavenUnbuilt = lazy.New(`^\[ERROR\] Failed to execute goal \S+:\w*[cC]ompile .*? on project ([^\s:]+)`)
	// With failures ignored, Surefire also ignores these.
	mavenCrash = lazy.New(`^\[ERROR\] .*(The forked VM terminated|There was a timeout|There was an error in the forked process)`)
	className  = lazy.New(`^[\w.]+`)
)

func readMaven(p *toolchain.Probe) []report.Report {
	if !isJava(p) {
		return nil
	}
	r, ran := readReports(p, "Maven", "target", "{surefire,failsafe}-reports/TEST-*.xml")
	for i, t := range r.Tests {
		r.Tests[i].Selector = className.FindString(path.Base(t.Unit))
	}
	failed := slices.ContainsFunc(r.Tests, func(t report.Test) bool { return t.Status.Failed() })
	for line := range p.Output {
		ran = ran || surefire.MatchString(line)
		if match := mavenUnbuilt.FindStringSubmatch(line); match != nil {
			ran = true
			r.Tests = append(r.Tests, report.Test{Unit: match[1], Status: report.Error, Message: line})
		}
		if mavenCrash.MatchString(line) {
			ran = true
			r.Unfinished = "a JVM that Maven ran tests in ended before the last of them"
		}
		if strings.HasPrefix(line, "[ERROR] There are test failures") && !failed && r.Unfinished == "" {
			r.Unfinished = "Maven reports failures that are in none of its XML files"
		}
	}
	if !ran {
		return nil
	}
	return []report.Report{r}
}
