package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// startBrowser starts one Chromium for a test and its subtests.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("these tests need chromium on PATH")
	}
	expect.OK(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1280, 900))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stopAllocator)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // A browser that is killed leaves its temporary files behind.
		stopBrowser()
	})
	expect.OK(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return ctx
}

// A tab is a browser tab on a dashboard of its own.
type tab struct {
	*rig
	ctx context.Context
}

// newTab fails its test if a page throws, or breaks its content security policy.
func newTab(browser context.Context, t *testing.T) tab {
	t.Helper()
	r := newRig(t)
	ctx, closeTab := chromedp.NewContext(browser)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" {
				t.Errorf("console: %s", message)
			}
		}
	}()
	limited, cancel := context.WithTimeout(ctx, 2*time.Minute)
	t.Cleanup(func() { cancel(); closeTab(); <-done })
	return tab{r, limited}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	expect.OK(b.T, chromedp.Do(b.ctx, actions...))
}

func (b tab) open(view string) {
	b.T.Helper()
	b.do(chromedp.Navigate(b.url(view)))
}

// follow does something that loads another page, and waits for that page.
func (b tab) follow(action chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	_, err := chromedp.RunResponse(b.ctx, action)
	expect.OK(b.T, err)
}

func (b tab) run(script string) {
	b.T.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](script))
}

// refresh spares a test the wait for the next live update.
func (b tab) refresh() {
	b.T.Helper()
	b.run(`document.dispatchEvent(new Event("visibilitychange"))`)
}

// until waits for a JavaScript condition.
func (b tab) until(condition string) {
	b.T.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		expect.OK(b.T, err)
		if met {
			return
		}
		if time.Now().After(deadline) {
			text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText"))
			b.T.Fatalf("never true: %s (%v)\n%s", condition, err, text)
		}
	}
}

func (b tab) sees(selector, text string) {
	b.T.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}
