package web_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/dojo/dojo/internal/sys/testenv"
)

// A tab is a page in a Chromium of its own, signed in to a site.
type tab struct {
	*site
	ctx context.Context //nolint:containedctx // chromedp names a tab by its context
}

// browse opens the address that the server printed. Whatever a page writes to
// its console, such as an exception or a breach of its policy, fails the test, unless it holds one of the expected texts.
func (s *site) browse(expected ...string) tab {
	s.tb.Helper()
	if testing.Short() {
		s.tb.Skip("runs Chromium")
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(testenv.Require(s.tb, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.WindowSize(1400, 900), chromedp.WSURLReadTimeout(time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	// The limit is only there so that a fault cannot hang the suite.
	limited, giveUp := context.WithTimeout(context.WithoutCancel(s.tb.Context()), 5*time.Minute)
	browser, quit := chromedp.NewExecAllocator(limited, options...)
	ctx, closeTab := chromedp.NewContext(browser)
	console, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range console {
			foreseen := func(text string) bool { return strings.Contains(fmt.Sprint(message), text) }
			if err == nil && !slices.ContainsFunc(expected, foreseen) && s.tb.Context().Err() == nil { // the server stops before the browser
				s.tb.Errorf("the console says: %s", message)
			}
		}
	}()
	s.tb.Cleanup(func() { closeTab(); quit(); giveUp(); <-done })
	b := tab{s, ctx}
	b.do(chromedp.Navigate(s.url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.tb.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

func (b tab) visit(path string) {
	b.tb.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

// await waits for an expression to hold in a page that has loaded and is neither sending a form nor holding an accept back.
func (b tab) await(expression string) {
	b.tb.Helper()
	const settled = "document.readyState == 'complete' && !document.querySelector('[aria-busy], .holding')"
	var text string
	for tick := time.Tick(20 * time.Millisecond); b.ctx.Err() == nil; <-tick {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](settled+" && !!("+expression+")")); holds {
			return
		} else if now, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText")); err == nil {
			text = now
		}
	}
	b.tb.Fatalf("%s never held in:\n%s", expression, text)
}

// see waits for an element to hold a text.
func (b tab) see(selector, text string) {
	b.tb.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text))
}

// click waits until a pointer could reach an element, and clicks it. Both happen in one
// evaluation, because a live page may move between measuring a position and clicking there.
func (b tab) click(selector string) {
	b.tb.Helper()
	b.await(fmt.Sprintf(`(element => {
		element.scrollIntoView({block: "center", behavior: "instant"});
		const box = element.getClientRects()[0];
		if (!element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
		element.focus();
		element.click();
		return true;
	})(document.querySelector(%q))`, selector))
}

// press sends a key as a keyboard does: its character is typed unless the page prevents that.
func (b tab) press(key string, change ...func(*input.DispatchKeyEventParams)) {
	b.tb.Helper()
	event := input.DispatchKeyEventParams{Type: "keyDown", Key: key}
	if len(key) == 1 {
		event.Text = key
	}
	for _, apply := range change {
		apply(&event)
	}
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
	b.check(err)
}

// enter types into whatever has the focus, and sends it with Ctrl and Enter.
func (b tab) enter(text string) {
	b.tb.Helper()
	b.await("document.activeElement.matches('textarea')")
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.check(err)
	b.press("Enter", chromedp.KeyModifiers(chromedp.ModifierCtrl))
}
