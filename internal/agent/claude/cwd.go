package claude

import (
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// follow returns where a shell that stands in cwd is left by a command that
// succeeded. Claude Code moves a shell that has left the checkout back to its root.
func follow(command, cwd, root string) string {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return cwd
	}
	before := cwd
	var walk func(...*syntax.Stmt)
	walk = func(statements ...*syntax.Stmt) {
		for _, statement := range statements {
			if statement.Background {
				continue
			}
			// Subshells and pipelines move only a copy of the shell, and which
			// branch of a condition ran is not known.
			switch c := statement.Cmd.(type) {
			case *syntax.Block:
				walk(c.Stmts...)
			case *syntax.BinaryCmd:
				if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
					walk(c.X)
				}
				if c.Op == syntax.AndStmt {
					walk(c.Y)
				}
			case *syntax.CallExpr:
				if dir, ok := destination(c, cwd, before); ok {
					before, cwd = cwd, dir
				}
			}
		}
	}
	walk(script.Stmts...)
	if rel, err := filepath.Rel(root, cwd); err != nil || !filepath.IsLocal(rel) {
		return root
	}
	return cwd
}

// destination returns the directory that a call enters, if it is a cd to one that exists.
func destination(call *syntax.CallExpr, cwd, before string) (string, bool) {
	if len(call.Args) == 0 || call.Args[0].Lit() != "cd" {
		return "", false
	}
	// Any home directory will do, since it is outside the checkout.
	config := &expand.Config{Env: expand.ListEnviron("PWD="+cwd, "OLDPWD="+before, "HOME=/"), NoUnset: true}
	args, err := expand.Fields(config, call.Args[1:]...)
	dir := "/"
	if len(args) > 0 {
		dir = args[len(args)-1]
	}
	if dir == "-" {
		dir = before
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(cwd, dir)
	}
	info, statErr := os.Stat(dir)
	return filepath.Clean(dir), err == nil && statErr == nil && info.IsDir()
}
