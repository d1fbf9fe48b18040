package dashboard_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(tab){
		"markup stays text":          markupStaysText,
		"live updates keep focus":    liveUpdatesKeepFocus,
		"buttons keep their meaning": aFocusedButtonKeepsItsMeaning,
		"a hidden tab rests":         aHiddenTabRests,
		"a lost server is noticed":   aLostServerIsNoticed,
		"the slider rewinds":         theSliderRewinds,
		"actions":                    actionsWork,
	} {
		t.Run(name, func(t *testing.T) { test(newTab(browser, t)) })
	}
}

// The same pages must fit a phone, however long the names in them.
func markupStaysText(b tab) {
	const markup = `"'></a></title></pre><img class=injected><script class=injected>throw 1</script>`
	long := markup + strings.Repeat("w", 150)
	b.MustEnqueue(long, markup, queue.InQueue(long), queue.Key(markup), queue.Header("trace", markup))
	expect.OK(b.T, b.SetSchedule(b.T.Context(), queue.Schedule{Name: long, Cron: "0 3 29 2 *", Job: queue.Request{Task: markup}}))
	b.work(long, func(ctx context.Context, job *testqueue.Job) error {
		job.Logger().Info("<img class=injected>")
		_, err := worker.Step(ctx, job, markup, func() (string, error) { return markup, nil })
		return worker.Permanent(errors.Join(errors.New(long), err))
	})
	b.do(chromedp.EmulateViewport(375, 700))
	for _, view := range []string{"", "jobs", "errors", "queues", "confirm?action=retry&search=<img+class%3Dinjected>", "job?id=1"} {
		b.open(view)
		b.sees("main", "<img class=injected>")
		b.until(`!document.querySelector(".injected")`)
		b.until(`document.documentElement.scrollWidth <= 375`)
	}
	b.sees(".notes", "<img class=injected>")
	b.sees(".error", markup)
	b.sees("#payload", "<script class=injected>")
}

func liveUpdatesKeepFocus(b tab) {
	b.open("")
	b.do(chromedp.KeyEvent("/" + kb.Backspace + "12")) // Unlike a keyboard, chromedp types a key that the page has handled.
	b.MustEnqueue("mail", "a", queue.InQueue("second"))
	b.sees(".tile.queued b", "1")
	b.until(`document.activeElement.id === "jump" && document.activeElement.value === "12" && !document.querySelector("#welcome")`)

	b.do(chromedp.Focus("#queue-second button"))
	b.MustEnqueue("mail", "a", queue.InQueue("first"))
	b.refresh()
	b.sees("#queues tbody tr", "first")
	b.until(`document.activeElement.textContent === "Pause second"`)

	b.run(`document.querySelector(".moment button").focus(); document.querySelector("#moment").value = "2020-01-02T03:04"`)
	b.run(`document.querySelector("#moment").defaultValue = ""`) // As if a second had passed.
	b.MustEnqueue("mail", "a")
	b.refresh()
	b.sees(".tile.queued b", "3")
	b.until(`document.querySelector("#moment").value === "2020-01-02T03:04"`)
}

func aFocusedButtonKeepsItsMeaning(b tab) {
	b.MustEnqueue("mail", "a")
	expect.OK(b.T, b.Cancel(b.T.Context(), 1))
	expect.OK(b.T, b.Retry(b.T.Context(), 1))
	b.open("job?id=1")
	b.do(chromedp.Focus("button.cancel"))
	b.work("mail", die("refused"))
	b.refresh()
	b.sees("h1 .badge", "dead")
	b.until(`document.querySelector("button.retry") && document.activeElement === document.body`)
}

func aHiddenTabRests(b tab) {
	b.open("")
	b.run(`Object.defineProperty(document, "hidden", {value: true, configurable: true});
		window.fetches = 0;
		const realFetch = fetch;
		window.fetch = (...args) => (fetches++, realFetch(...args));
		setTimeout(() => window.rested = fetches === 0, 2200);`)
	b.MustEnqueue("mail", "a")
	b.until(`window.rested`)
	b.run(`delete document.hidden`)
	b.refresh()
	b.sees(".tile.queued b", "1")
}

func aLostServerIsNoticed(b tab) {
	b.MustEnqueue("mail", "a")
	b.open("")
	b.until(`!document.querySelector("#offline").checkVisibility()`)
	expect.OK(b.T, b.Close())
	defer b.Connect()
	b.refresh()
	b.until(`document.querySelector("#offline").checkVisibility()`)
	b.sees(".tile.queued b", "1")
}

func theSliderRewinds(b tab) {
	b.MustEnqueue("mail", "a")
	time.Sleep(20 * time.Millisecond) // The slider counts milliseconds.
	b.work("mail", die("refused"))
	b.open("jobs")
	b.do(chromedp.KeyEvent("t" + kb.Home))
	b.sees("#job-1 .badge", "queued")
	b.sees("#rewind", "Viewing the past")
	b.until(`location.search.includes("at=") && !document.querySelector("form[method=post]") && document.activeElement.id === "slider"`)
	b.do(chromedp.KeyEvent(kb.End))
	b.sees("#job-1 .badge", "dead")
	b.until(`location.search === "" && document.querySelector("form[method=post]")`)

	track, err := chromedp.Run(b.ctx, chromedp.Evaluate[struct{ Left, Right, Bottom float64 }](
		`(({left: Left, right: Right, bottom: Bottom}) => ({Left, Right, Bottom}))(document.querySelector("#slider").getBoundingClientRect())`))
	expect.OK(b.T, err)
	b.do(chromedp.DragAndDropXY(track.Right-8, track.Bottom-8, track.Left-20, track.Bottom-8, 5))
	b.sees("#job-1 .badge", "queued")
	b.until(`!document.querySelector(".rewinding")`)
	b.follow(chromedp.Click("#job-1 .id a"))
	b.sees("h1 .badge", "queued")
	b.follow(chromedp.Click("#now"))
	b.sees("h1 .badge", "dead")

	b.open("")
	b.do(chromedp.Click(".throughput rect:nth-of-type(10)"))
	b.sees("#rewind", "Viewing the past")
	b.sees(".tile.dead b", "0")
}

func actionsWork(b tab) {
	b.MustEnqueue("mail", "a")
	b.MustEnqueue("mail", "b")
	b.work("mail", die("refused"))
	b.open("jobs")
	b.follow(chromedp.Click("#retry-all"))
	b.sees("h1", "Retry 2 jobs?")
	b.follow(chromedp.Click("#confirm"))
	b.sees("#notice", "Retried 2 jobs")
	b.follow(chromedp.Click("#job-2 button.cancel"))
	b.ExpectState(1, queue.Retrying)
	b.ExpectState(2, queue.Cancelled)
	b.open("queues")
	b.follow(chromedp.Click("#queue-default button"))
	b.sees("#queue-default", "paused")
}
