package web

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
)

// A runRequest is a run that a person asks for. With no ids, it is for every defect and every task that waits.
type runRequest struct {
	IDs       []string `json:"ids"`
	Agent     string   `json:"agent"`
	BudgetUSD *float64 `json:"budget_usd"`
}

type oneRun struct {
	Run run `json:"run"`
}

func (s *Server) startWork(c *call, req runRequest) (run, error) {
	r := run{Goal: "all that waits", Agent: req.Agent}
	if req.BudgetUSD != nil {
		r.BudgetUSD = *req.BudgetUSD
		if r.BudgetUSD <= 0 || math.IsNaN(r.BudgetUSD) || math.IsInf(r.BudgetUSD, 0) {
			return run{}, fault.Input("usage", "the budget must be a number of dollars above 0")
		}
	}
	_, store, err := c.tasks()
	if err != nil {
		return run{}, err
	}
	var goals []string
	for _, id := range req.IDs {
		t, err := store.Get(c.Context(), id)
		if err != nil {
			return run{}, err
		}
		goals = append(goals, first(t.Title)+" ("+t.ID+")")
	}
	r.Goal = cmp.Or(strings.Join(goals, ", "), r.Goal)
	opts := work.Options{IDs: req.IDs, BudgetUSD: r.BudgetUSD}
	return s.start(r, func(ctx context.Context, service *work.Service, agents *agent.Chooser) (work.Result, error) {
		return service.Run(ctx, opts, agents)
	})
}

func (s *Server) startFix(f check.Finding, agentName string) (run, error) {
	r := run{Goal: "fix " + first(f.String()), Finding: f.ID, Agent: agentName}
	return s.start(r, func(ctx context.Context, service *work.Service, agents *agent.Chooser) (result work.Result, err error) {
		t, err := service.Fix(ctx, f, agents)
		if t.ID != "" {
			result.Attempted = []string{t.ID}
		}
		if t.CostUSD != nil {
			result.Spent.USD = *t.CostUSD
		}
		return result, err
	})
}

func (s *Server) listRuns(*call) (map[string][]run, error) {
	return map[string][]run{"runs": s.runs.list()}, nil
}

func (s *Server) startAPI(c *call) (oneRun, error) {
	req, err := decode[runRequest](c)
	if err != nil {
		return oneRun{}, err
	}
	r, err := s.startWork(c, req)
	return oneRun{r}, err
}

func (s *Server) startForm(c *call, values url.Values) (string, error) {
	req := runRequest{IDs: values["task"], Agent: values.Get("agent")}
	if typed := strings.TrimSpace(values.Get("budget")); typed != "" {
		budget, err := strconv.ParseFloat(strings.TrimPrefix(typed, "$"), 64)
		if err != nil {
			return "", fault.Input("usage", "the budget is %.40q, and must be a number of dollars, such as 2.50", typed)
		}
		req.BudgetUSD = &budget
	}
	_, err := s.startWork(c, req)
	return c.back(), err
}

func (s *Server) stopAPI(c *call) (oneRun, error) {
	r, err := s.stopRun(c)
	return oneRun{r}, err
}

func (s *Server) stopForm(c *call, _ url.Values) (string, error) {
	_, err := s.stopRun(c)
	return c.back(), err
}

func (s *Server) fixAPI(c *call) (oneRun, error) {
	req, err := decode[struct {
		Agent string `json:"agent"`
	}](c)
	if err != nil {
		return oneRun{}, err
	}
	latest, err := s.awaitFindings(c, false)
	if err != nil {
		return oneRun{}, err
	}
	f, err := latest.find(c.PathValue("id"))
	if err != nil {
		return oneRun{}, err
	}
	r, err := s.startFix(f, req.Agent)
	return oneRun{r}, err
}

func (s *Server) fixForm(c *call, values url.Values) (string, error) {
	latest, _, err := s.findings(c, false)
	if err != nil {
		return "", err
	}
	f, err := latest.find(values.Get("finding"))
	if err == nil {
		_, err = s.startFix(f, values.Get("agent"))
	}
	return c.back(), err
}

// An agentChoice is the agents that a form offers. Chosen is the one that the server was started with, or "".
type agentChoice struct {
	Names  []string
	Chosen string
}

func (s *Server) agentChoice(c *call) (agentChoice, error) {
	names, err := c.app.AgentNames(c.Context())
	return agentChoice{names, s.agent}, err
}
