package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// addBuiltins adds cobra's help and completion commands, and makes them fail on a mistyped argument, which
// by default they do not. Call it after setting root's output, since completion captures that writer.
func (s *session) addBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.RunE = s.listCommands
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				if topic, rest, _ := root.Find(args); topic.HasSubCommands() && len(rest) > 0 {
					return unknownCommand(topic, rest[0])
				}
				return nil
			}
		}
	}
}

// listCommands prints the help of a command that only has subcommands. With --json that is a usage error.
func (s *session) listCommands(cmd *cobra.Command, _ []string) error {
	if s.json {
		return fault.Input("usage", "`%s` needs one of its commands: %s",
			cmd.CommandPath(), strings.Join(commandNames(cmd), ", "))
	}
	return cmd.Help()
}

// explainUsage rewords the error of a command line that cmd did not understand.
func explainUsage(cmd *cobra.Command, err error) error {
	// A misspelt command comes first, since it makes its flags unknown too.
	if args := cmd.Flags().Args(); len(args) > 0 && cmd.ValidateArgs(args) != nil {
		if cmd.HasSubCommands() {
			return unknownCommand(cmd, args[0])
		}
		if len(args) == 1 && len(cmd.ValidArgs) > 0 {
			return fmt.Errorf("%w%s", err, didYouMean("", args[0], cmd.ValidArgs))
		}
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				names = append(names, f.Name)
			}
		})
		typed, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
		return fmt.Errorf("%w%s", err, didYouMean("--", typed, names))
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return badValue(bad)
	}
	return err
}

// badValue says what a flag takes, where the parser would name a Go function.
func badValue(bad *pflag.InvalidValueError) error {
	flag := bad.GetFlag()
	takes, ok := map[string]string{
		"bool": "true or false", "int": "a whole number, like 3", "uint": "a whole number from 0 up",
		"float64": "a plain number, like 10 or 2.50", "duration": `a length of time, like 90s or 10m`,
		"stringSlice": "words with commas between them, and no stray quotes",
	}[flag.Value.Type()]
	switch {
	case !ok:
		return bad
	case errors.Is(bad, strconv.ErrRange):
		return fmt.Errorf("--%s is %q, which is too large", flag.Name, bad.GetValue())
	}
	return fmt.Errorf("--%s is %q, and must be %s", flag.Name, bad.GetValue(), takes)
}

func unknownCommand(parent *cobra.Command, typed string) error {
	return fmt.Errorf("unknown command %q for %q%s", typed, parent.CommandPath(), didYouMean("", typed, commandNames(parent)))
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return names
}

// didYouMean returns the end of a sentence, or "" if no choice is likely.
func didYouMean(prefix, typed string, choices []string) string {
	if likely := config.Likely(typed, choices); likely != "" {
		return ": did you mean " + prefix + likely + "?"
	}
	return ""
}

// needs accepts one or more arguments, and says what they are if there are none.
func needs(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("give %s", what)
		}
		return nil
	}
}

// needsOne is like needs, for exactly one argument.
func needsOne(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give %s, as one argument", what)
		}
		return nil
	}
}
