// Package early does what programs do while they initialise. Its path sorts before dojo's, so it runs in each keeper too.
package early

import "os"

func init() {
	os.Stdout.WriteString("Welcome.\n")
	if os.Getenv("FIXER_SETTING") == "" {
		panic("FIXER_SETTING is not set")
	}
	if once := os.Getenv("FIXER_ONCE"); once != "" && os.Mkdir(once, 0o700) != nil {
		panic("another fixer is running")
	}
}
