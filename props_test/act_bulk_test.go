package props_test

import (
	"fmt"
	"time"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
)

// drawBulk favours wide filters, of the states that the change is for.
func (m *machine) drawBulk(states ...queue.State) (f queue.Filter, dryRun bool) {
	if rapid.Bool().Draw(m.t, "narrow") {
		f = drawFilter(m.t, m.model)
	}
	if f.State == "" {
		f.State = pick(m.t, "state", states...)
	}
	return f, pick(m.t, "dry run", false, false, false, true)
}

func bulkOptions(dryRun bool, options ...queue.BulkOption) []queue.BulkOption {
	if dryRun {
		return append(options, queue.DryRun())
	}
	return options
}

func (m *machine) retryAll() {
	f, dryRun := m.drawBulk(queue.Cancelled, "", queue.Failed, queue.Retrying)
	spread := pick(m.t, "spread", 0, time.Minute)
	got, err := m.q.RetryAll(m.ctx, f, bulkOptions(dryRun, queue.Spread(spread))...)
	m.bulkCommand(fmt.Sprintf("RetryAll(%+v)", f), got, err, func() (tally, error) { return m.model.retryAll(f, dryRun, spread) })
}

func (m *machine) cancelAll() {
	m.cancelAllBy(m.drawBulk("", queue.Queued, queue.Running, queue.Waiting, queue.Failed))
}

func (m *machine) cancelAllBy(f queue.Filter, dryRun bool) {
	got, err := m.q.CancelAll(m.ctx, f, bulkOptions(dryRun)...)
	m.bulkCommand(fmt.Sprintf("CancelAll(%+v)", f), got, err, func() (tally, error) { return m.model.cancelAll(f, dryRun) })
	m.expectCancelledHandlers()
}

func (m *machine) bulkCommand(what string, got queue.BulkResult, err error, inModel func() (tally, error)) {
	var want tally
	m.command(what, err, func() (err error) {
		want, err = inModel()
		return err
	})
	if err == nil {
		expect(m, what, tally{got.Jobs, got.Conflicts}, want)
		expect(m, what+": whether it gives reasons", len(got.Reasons) > 0, want.Conflicts > 0)
	}
}
