package engine

import (
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

func (e *Engine) settings(c *backend.Settings) error {
	return e.view(func(v *view) error {
		live := v.live
		if c.At != nil {
			seq, at, err := v.locate(c.At)
			if err == nil {
				live, err = v.settingsAt(seq, at)
			}
			if err != nil {
				return err
			}
		}
		c.Reply = backend.AllSettings{
			Retention: backend.AgeOf(live.Retention()), Queues: live.QueueSettings(),
			Schedules: live.Schedules(), Schemas: live.Schemas().Texts(),
		}
		return nil
	})
}

// settingsAt returns a state that holds only the settings of a past point. It leaves memory.
func (v *view) settingsAt(seq int64, at time.Time) (*projection.Live, error) {
	last := v.live.LastSetting()
	v.leaveMemory()
	events, err := v.Chain(last, nil)
	if err != nil {
		return nil, err
	}
	then := projection.SettingsAt(events, seq)
	then.SkipTicks(at)
	return then, nil
}
