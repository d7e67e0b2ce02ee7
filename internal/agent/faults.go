package agent

import (
	"fmt"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// LoginFault says that a CLI's login is missing or refused.
func LoginFault(cli, cause, fix string) Fault {
	return Fault{Kind: Login, Message: faultMessage(cli, "cannot log in", cause, fix)}
}

// QuotaFault says that a CLI has hit a limit, which ends at resets unless that is zero.
func QuotaFault(cli, cause string, resets time.Time) Fault {
	fix := "wait for the limit to reset, or choose another agent with --agent"
	return Fault{Kind: Quota, Message: faultMessage(cli, "has reached a usage limit", cause, fix), ResetsAt: resets}
}

// OutageFault says that a CLI gets no answer from its provider.
func OutageFault(cli, cause string) Fault {
	fix := "check the network and the provider's status, then try again"
	return Fault{Kind: Outage, Message: faultMessage(cli, "gets no answer from its provider", cause, fix)}
}

var colour = lazy.New(`\x1b\[[\d;]*m`)

// StartupFault says that a [Program] cannot begin any task. The cause may have several lines.
func StartupFault(cli, cause, fix string) Fault {
	cause = strings.TrimSpace(colour.ReplaceAllString(cause, ""))
	return Fault{Kind: Startup, Message: fmt.Sprintf("%s cannot start (%s); %s", cli, cause, fix)}
}

// ModelFault says that a CLI's provider does not have the model that it was asked for.
func ModelFault(cli, cause string) Fault {
	fix := fmt.Sprintf("name another with --model, or as `model` under [agents.%s]", cli)
	return Fault{Kind: Startup, Message: faultMessage(cli, "cannot use its model", cause, fix)}
}

func faultMessage(cli, problem, cause, fix string) string {
	cause, _, _ = strings.Cut(strings.TrimSpace(cause), "\n")
	return fmt.Sprintf("%s %s (%s); %s", cli, problem, cause, fix)
}
