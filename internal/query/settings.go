package query

import (
	"context"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/settings"
)

// Settings returns what has been set on the queue, now or at a past point.
func Settings(_ context.Context, s Source, c *backend.Settings) error {
	seq, at, err := locate(s, c.At)
	if err != nil {
		return err
	}
	return s.View(func(v *View) error {
		if c.At == nil {
			c.Reply = v.Live.Settings.Report()
			return nil
		}
		then, err := v.settingsAt(seq, at)
		if err == nil {
			c.Reply = then.Report()
		}
		return err
	})
}

// settingsAt unlocks the view.
func (v *View) settingsAt(seq int64, at time.Time) (*settings.Settings, error) {
	last := v.Live.Settings.Last
	fold, err := v.lastFold()
	if err == nil && seq+1 < fold.Folded {
		err = v.complete(seq)
	}
	if err != nil {
		return nil, err
	}
	var later []int64
	for head, err := range v.Chain(last) {
		if err != nil {
			return nil, err
		}
		if head.Seq >= fold.Folded && head.Seq <= seq {
			later = append(later, head.Seq)
		}
		if head.Prev < fold.Folded {
			break
		}
	}
	slices.Reverse(later)
	earlier := slices.DeleteFunc(slices.Collect(fold.Kept.All()), func(kept int64) bool { return !v.Has(kept) }) // A salvage may have lost some.
	return settings.At(v.Each(append(earlier, later...)), at)
}
