package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// Salvage passes add the events of a new queue, which holds what can be saved of the one at path.
func Salvage(ctx context.Context, path string, add func(*eventlog.Event) error) (projection.Losses, error) {
	remains, err := eventlog.FindRemains(ctx, path)
	if err != nil {
		return projection.Losses{}, err
	}
	defer remains.Close()
	s := projection.NewSalvage(remains)
	for event, err := range remains.Events() {
		if err == nil && s.Keep(event) {
			err = add(event)
		}
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return projection.Losses{}, err
		}
	}
	for _, event := range s.Finish(time.Now().UTC()) {
		if err := add(&event); err != nil {
			return projection.Losses{}, err
		}
	}
	return s.Losses, nil
}
