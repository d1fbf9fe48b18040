package engine

import "github.com/rewindq/rewindq/internal/backend"

func (e *Engine) activity(c *backend.Activity) error {
	return e.view(func(v *view) error {
		chart := v.live.Chart(c.From, c.Step.Duration(), c.Steps)
		v.leaveMemory()
		c.Reply.Steps = chart.Steps
		return chart.Complete(v)
	})
}

func (e *Engine) measure(c *backend.Measure) error {
	return e.view(func(v *view) error {
		c.Reply = e.measured.With(v.live)
		return nil
	})
}
