// Package java is the toolchain of Java, built by Maven or Gradle.
package java

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Toolchain returns the toolchain.
func Toolchain() toolchain.Toolchain {
	return toolchain.Toolchain{
		Name: "Java",
		Programs: map[string]string{
			"java":   "install a JDK, such as one from https://adoptium.net",
			"mvn":    "install Maven from https://maven.apache.org",
			"gradle": "install Gradle from https://gradle.org/install",
		},
		Runtime:        map[string]string{"mvn": "java", "mvnw": "java", "gradle": "java", "gradlew": "java"},
		Extensions:     []string{".java", ".kt"},
		Manifests:      []string{"**/pom.xml", "**/*.gradle{,.kts}", "**/gradle.properties", "**/*.versions.toml", "**/.mvn"},
		RunnerSettings: []string{"**/junit-platform.properties", "**/testng.xml", "**/.mvn/maven.config"},
		SearchPaths:    []string{"CLASSPATH"},
		Variables:      gradleVariables,
		UserSettings:   userSettings,
		Caches:         caches,
		Needed: []string{
			"JAVA_HOME*", "JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "M2_HOME", "MAVEN_*", "MVNW_*",
			"GRADLE_*", "ORG_GRADLE_PROJECT_*",
		},
		Readable: []string{"JAVA_HOME*"},
		Installations: func(env toolchain.Environment) []string {
			return toolchain.Under(env.Home(), ".sdkman/candidates", ".jdks")
		},
		Credentials: func(env toolchain.Environment) []string {
			return toolchain.Under(env.Home(), ".m2/settings-security.xml")
		},
		AskRegistries: `exec >/dev/null
			test -f pom.xml && "$(command -v mvn || echo ./mvnw)" -B -N -Dmaven.repo.local="$TMPDIR" clean
			test -f pom.xml || "$(ls ./gradlew || echo gradle)" --refresh-dependencies buildEnvironment dependencies`,
		Propose:      propose,
		Runner:       gradleRunner,
		Watch:        watch,
		Read:         func(p *toolchain.Probe) []report.Report { return slices.Concat(readMaven(p), readGradle(p)) },
		Checkers:     mavenCheckers(),
		Dependencies: dependencies,
		Resolve:      resolve,
		Break: func(source []byte) []byte {
			return slices.Concat(source, []byte("\nclass BrokenOnPurpose extends NoSuchClass {}\n"))
		},
	}
}

func userSettings(env toolchain.Environment) []string {
	settings := []string{filepath.Join(env.Get("JAVA_HOME"), "release")}
	for _, home := range sandbox.Homes(env) {
		settings = slices.Concat(settings, toolchain.Under(home, ".m2/settings.xml", ".m2/toolchains.xml"),
			toolchain.Under(env.Path("GRADLE_USER_HOME", home, ".gradle"), "gradle.properties", "init.gradle"))
	}
	return settings
}

func caches(env toolchain.Environment) (found []toolchain.Cache) {
	for _, home := range sandbox.Homes(env) {
		// Maven and Gradle often come as wrappers in the repository, so only java need be on the PATH.
		cache := toolchain.Cache{Programs: []string{"java"}, Dirs: slices.Concat(
			toolchain.Under(env.Path("MAVEN_USER_HOME", home, ".m2"), "repository", "wrapper"),
			toolchain.Under(env.Path("GRADLE_USER_HOME", home, ".gradle"), "caches", "wrapper", "jdks"),
		)}
		if home != env.Home() {
			cache.Programs = nil // dojo creates nothing in the account's home folder, if HOME is another
		}
		found = append(found, cache)
	}
	return found
}

var (
	mavenFiles  = []string{"pom.xml"}
	gradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}
)

func propose(s *toolchain.Survey) (steps []toolchain.Step) {
	for _, dir := range toolchain.Outermost(s.Folders(slices.Concat(mavenFiles, gradleFiles)...)) {
		var commands []string
		if s.Has(dir, mavenFiles...) {
			commands = launchers(s, dir, "mvn", "mvnw", "-B test")
			if strings.Contains(s.Text(dir, "pom.xml"), "<module>") {
				// One module's tests may need another's jar.
				commands = append(commands, launchers(s, dir, "mvn", "mvnw", "-B package")...)
			}
		} else {
			commands = launchers(s, dir, "gradle", "gradlew", "--no-daemon test")
		}
		steps = append(steps, toolchain.Step{Kind: toolchain.Test, Dir: dir, Command: commands[0], Otherwise: commands[1:]})
		steps = append(steps, checks(s, dir, strings.Fields(commands[0]))...)
	}
	return steps
}

// launchers returns the ways to run a build tool: the project's wrapper first, which has to download it.
func launchers(s *toolchain.Survey, dir, program, wrapper, arguments string) (commands []string) {
	if s.Has(dir, wrapper) {
		commands = append(commands, "./"+wrapper+" "+arguments)
	}
	if len(commands) == 0 || s.Env.Has(program) {
		commands = append(commands, program+" "+arguments)
	}
	return commands
}

// checks returns the declared goals and tasks that only check, such as checkstyle:check or spotlessCheck.
func checks(s *toolchain.Survey, dir string, test []string) []toolchain.Step {
	family := func(call script.Call) string { return strings.TrimSuffix(call.Program(), "w") }
	var goals []string
	for _, call := range s.Declared(dir) {
		if family(call) != family(script.Call{Words: test}) {
			continue
		}
		for _, word := range call.Words[1:] {
			isCheck := strings.HasSuffix(word, ":check") || strings.HasSuffix(word, "Check") || strings.HasPrefix(word, "checkstyle")
			if isCheck && !strings.HasPrefix(word, "-") && !slices.Contains(goals, word) {
				goals = append(goals, word)
			}
		}
	}
	if len(goals) == 0 {
		return nil
	}
	check := script.Call{Words: slices.Concat(test[:2], goals)}
	return []toolchain.Step{{Kind: toolchain.Check, Dir: dir, Command: check.String(), Optional: true}}
}

func watch(p *toolchain.Probe) error {
	if !isJava(p) {
		return nil
	}
	watchMaven(p)
	watchGradle(p)
	return nil
}

func isJava(p *toolchain.Probe) bool {
	return slices.ContainsFunc(p.Files.Files(), func(f tree.File) bool {
		return strings.HasSuffix(f.Path, "pom.xml") || strings.Contains(f.Path, ".gradle")
	})
}

// readReports reads the JUnit XML that a command wrote in the build folders of a tool.
func readReports(p *toolchain.Probe, runner, buildFolder, pattern string) (merged report.Report, found bool) {
	var reports []report.Report
	for _, name := range p.Written("**/" + buildFolder + "/" + pattern) {
		// A build folder inside another belongs to a project that some test builds, or to its data.
		if strings.Count("/"+name, "/"+buildFolder+"/") > 1 {
			continue
		}
		r := toolchain.ReadFile(p.Root, name, func(file io.Reader) report.Report { return report.ReadJUnit(name, file) })
		module, _, _ := strings.Cut("/"+name, "/"+buildFolder+"/")
		for i, t := range r.Tests {
			r.Tests[i].Unit = strings.TrimPrefix(module+"/"+t.Unit, "/")
			if t.Status == report.Fail && slices.Contains(classFailures, t.Name) {
				r.Tests[i].Name, r.Tests[i].Status = "", report.Error
			}
		}
		reports = append(reports, r)
	}
	return toolchain.Merge(runner, reports), len(reports) > 0
}

// classFailures are the names under which a class that cannot be set up is reported.
var classFailures = []string{"initializationError", "classMethod", "executionError"}
