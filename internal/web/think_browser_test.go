package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/think"
)

// slowModel returns the settings for a model that holds back each reply until it is let go, however long that takes.
func slowModel(t *testing.T, script ...modeltest.Step) (settings string, letGo chan<- struct{}) {
	t.Helper()
	model := modeltest.New(t, script...)
	target, err := url.Parse(model.URL)
	if err != nil {
		t.Fatal(err)
	}
	release := make(chan struct{}, len(script))
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(gate.Close)
	return fmt.Sprintf("[[models]]\nmodel = 'slow'\nbase_url = '%s/v1'\ntimeout = '10m'\n", gate.URL), release
}

// paste puts text in a field in place of what it holds.
func (b tab) paste(selector, text string) {
	b.tb.Helper()
	b.await(fmt.Sprintf("(f => { f.focus(); f.select(); return document.activeElement == f })(document.querySelector(%q))", selector))
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.check(err)
}

func (b tab) holds(selector, text string) {
	b.tb.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q).value == %q", selector, text))
}

func TestDraftsAndRepliesSurviveWhateverHappensOnTheThinkPage(t *testing.T) {
	t.Parallel()
	settings, letGo := slowModel(t, modeltest.Say(reflection), modeltest.Say(strings.Replace(routes, "Ship now", "Ship — right now", 1)))
	s := newSite(t, nil)
	s.write("config.toml", settings)
	b := s.serve().browse()
	// Chromium logs each request that fails, as some are meant to here. Exceptions still fail the test.
	_, err := chromedp.Call(b.ctx, log.Disable, cdp.Empty{})
	b.check(err)
	send := func() { b.press("Enter", chromedp.KeyModifiers(chromedp.ModifierCtrl)) }

	const draft = "Half a thought,\non two lines"
	long := strings.Repeat("I am torn. ", 2000) + "The end."
	b.visit("/think")
	b.paste("#message", long)
	send()
	b.see("#latest .said", "The end.")
	b.see("#latest", "Thinking…")
	b.holds("#message", "")
	b.paste("#message", draft)
	letGo <- struct{}{}
	b.see("#latest .why", "nothing calls for another mode")
	b.holds("#message", draft)

	b.click(".packet summary")
	b.paste("[name=because]", "It is cheap")
	b.click(".assumption button")
	b.see(".assumption .badge", "challenged")
	b.click("#notes button")
	b.see("#packet-problem", "a rationale needs its decision")
	b.do(chromedp.Reload())
	b.holds("[name=because]", "It is cheap")
	b.paste("[name=decision]", "Rent a boat")
	b.click("#notes button")
	b.see("#packet", "Rent a boat")
	b.holds("[name=because]", "")
	b.holds("#message", draft)

	b.paste("#message", strings.Repeat("x ", think.MaxMessage))
	send()
	b.see("#talk-problem", "longer than the limit")
	b.await(fmt.Sprintf("message.value.length == %d", 2*think.MaxMessage))

	// The server is out of reach, and then is back.
	b.paste("#message", "What are my options?")
	b.reachable(false)
	send()
	b.see("#talk-problem", "did not answer")
	b.reachable(true)
	b.do(chromedp.Reload())
	b.holds("#message", "What are my options?")

	// The reply comes though the page is left.
	b.await("document.activeElement == message")
	send()
	b.see("#latest", "Thinking…")
	b.visit("/think")
	b.holds("#message", "")
	letGo <- struct{}{}
	b.see("#sessions span", "Scout")
	b.click("#sessions a[href*='#latest']")
	b.await("document.querySelector('#latest .reply li').firstChild.textContent == 'Ship — right now'")
	b.holds("#message", "")
}

// reachable has every request to the server fail, or go through again.
func (b tab) reachable(online bool) {
	b.tb.Helper()
	_, err := chromedp.Call(b.ctx, network.Enable, network.EnableParams{})
	b.check(err)
	blocked := network.SetBlockedURLsParams{URLPatterns: []*network.BlockPattern{{URLPattern: b.base + "/*", Block: !online}}}
	_, err = chromedp.Call(b.ctx, network.SetBlockedURLs, blocked)
	b.check(err)
}
