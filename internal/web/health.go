package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// tallyRows is how many types, and how many folders, the page ranks unless it is asked for all.
const tallyRows = 12

// A selection is the findings that a query asks for. Each part may be empty.
type selection struct {
	Type, Folder string
	Tier         check.Tier
}

func (c *call) selection() (selection, error) {
	sel := selection{
		Type:   c.query.Get("type"),
		Folder: strings.Trim(c.query.Get("folder"), "/"),
		Tier:   check.Tier(strings.ToLower(c.query.Get("tier"))),
	}
	if !slices.Contains([]check.Tier{"", check.Defect, check.Question, check.Advice}, sel.Tier) {
		return sel, fault.Input("usage", "there is no tier %.40q: choose defect, question or advice", sel.Tier)
	}
	return sel, nil
}

// of returns the selected findings, defects first and advice last.
func (sel selection) of(findings []check.Finding) (chosen []check.Finding) {
	for _, tier := range []check.Tier{check.Defect, check.Question, check.Advice} {
		for _, f := range findings {
			tierMatches := f.Tier == tier && (sel.Tier == "" || sel.Tier == tier)
			typeMatches := sel.Type == "" || strings.EqualFold(sel.Type, f.Type)
			if tierMatches && typeMatches && status.InFolder(f, sel.Folder) {
				chosen = append(chosen, f)
			}
		}
	}
	return chosen
}

type findingList struct {
	check.Report
	// Advice counts all advice, listed or not.
	Advice    int        `json:"advice"`
	CheckedAt task.Stamp `json:"checked_at"`
	paging
}

// selected waits for a check, which a POST makes anew, and returns it with what the query selects of it.
func (s *Server) selected(c *call) (*checked, selection, error) {
	sel, err := c.selection()
	if err != nil {
		return nil, sel, err
	}
	latest, err := s.awaitFindings(c, c.Method == http.MethodPost)
	if err == nil && latest.Files == 0 {
		err = latest.Err // a check that examined some files has a result, even with an error
	}
	return latest, sel, err
}

func (s *Server) listFindings(c *call) (list findingList, err error) {
	latest, sel, err := s.selected(c)
	if err != nil {
		return list, err
	}
	c.URL = &url.URL{Path: "/api/findings"} // paging links use the GET address, which does not check again
	list.Files = latest.Files
	list.Skipped = append([]check.Skipped{}, latest.Skipped...)
	list.CheckedAt = task.Stamp{Time: latest.At}
	list.Advice = latest.Count(check.Advice)
	list.Findings, list.paging, err = paged(c, sel.of(latest.Findings))
	return list, err
}

type health struct {
	ByType   []status.Tally `json:"by_type"`
	ByFolder []status.Tally `json:"by_folder"`
	History  []task.Period  `json:"history"`
}

func (s *Server) showHealth(c *call) (health, error) {
	history, _, err := c.history()
	if err != nil {
		return health{}, err
	}
	latest, sel, err := s.selected(c)
	if err != nil {
		return health{}, err
	}
	return healthOf(latest, sel.of(latest.Findings), sel.Folder, history), nil
}

func healthOf(latest *checked, chosen []check.Finding, folder string, history []task.Period) health {
	// The server's own check is later than any scan that was recorded.
	if latest.Files > 0 {
		history[len(history)-1].Defects = new(latest.Count(check.Defect))
	}
	return health{status.ByType(chosen), status.ByFolder(chosen, folder), history}
}

func (c *call) history() (periods []task.Period, days int, err error) {
	if days, err = c.number("days", 30, 1, 366); err != nil {
		return nil, 0, err
	}
	_, store, err := c.tasks()
	if err == nil {
		periods, err = store.History(c.Context(), status.Bounds(c.app.Now(), days))
	}
	return periods, days, err
}

type healthView struct {
	frame
	selection
	Days   int
	Charts []chart
	// Check is the zero check until the first has ended.
	Check    *checked
	Checking bool
	Sum      status.Tally
	Rankings []ranking
	Findings []findingDetail
	Paging   paging
	Choice   agentChoice
}

// A ranking is the largest tallies of one kind. Param is the one that selects by it.
type ranking struct {
	Title, Param string
	Rows         []rankingRow
	More         int
}

// A rankingRow has the widths of a tally's bar as percentages: of its defects, and of all.
type rankingRow struct {
	status.Tally
	DefectWidth, Width float64
}

func (c *call) rank(title, param string, tallies []status.Tally) ranking {
	r := ranking{Title: title, Param: param}
	if c.query.Get("all") != param {
		r.More = max(0, len(tallies)-tallyRows)
	}
	most := 1.0
	tallies = tallies[:len(tallies)-r.More]
	for _, t := range tallies {
		most = max(most, float64(t.Total()))
	}
	for _, t := range tallies {
		r.Rows = append(r.Rows, rankingRow{t, percent(float64(t.Defects), most), percent(float64(t.Total()), most)})
	}
	return r
}

func (s *Server) healthPage(c *call) (view, error) {
	sel, err := c.selection()
	if err != nil {
		return nil, err
	}
	history, days, err := c.history()
	if err != nil {
		return nil, err
	}
	latest, running, err := s.findings(c, false)
	if err != nil {
		return nil, err
	}
	if latest == nil {
		latest = &checked{}
	}
	chosen := sel.of(latest.Findings)
	h := healthOf(latest, chosen, sel.Folder, history)
	v := &healthView{
		frame:     frame{Title: "Health", Section: "health", template: "health"},
		selection: sel, Days: days, Charts: charts(h.History, days),
		Check: latest, Checking: running != nil,
		Rankings: []ranking{c.rank("By type", "type", h.ByType), c.rank("By folder", "folder", h.ByFolder)},
	}
	for _, f := range chosen {
		v.Sum.Add(f)
	}
	if chosen, v.Paging, err = paged(c, chosen); err != nil {
		return nil, err
	}
	if v.Findings, err = s.detail(c, chosen); err != nil {
		return nil, err
	}
	v.Choice, err = s.agentChoice(c)
	return v, err
}

func (s *Server) checkAgain(c *call, _ url.Values) (string, error) {
	_, _, err := s.findings(c, true)
	return c.back(), err
}
