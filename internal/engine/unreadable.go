package engine

import (
	"context"
	"errors"
	"log/slog"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// An unreadable claim is one whose payload or steps are damaged. As a write, it makes
// the job dead, with the damage for its error, so that its worker can go on with others.
type unreadable struct {
	error
	claim projection.Claim
	backend.Once
	backend.Replies[struct{}]
}

func (u *unreadable) Unwrap() error { return u.error }

// giveUpOn reports whether err names an unreadable claim, which has now ended.
func (e *Engine) giveUpOn(ctx context.Context, err error) bool {
	u, ok := errors.AsType[*unreadable](err)
	if !ok || !errors.Is(u, eventlog.ErrDamaged) || e.write(ctx, u) != nil {
		return false
	}
	e.config.Log(slog.LevelError, "rewindq: a job cannot be read, and is now dead",
		slog.Int64("job", u.claim.Job), slog.Any("error", eventlog.Advise(u.error)))
	return true
}

func (w *writer) giveUp(u *unreadable) {
	if claim := w.decider.ClaimOn(u.claim.Job); claim != nil && claim.Seq == u.claim.Seq {
		w.decider.Report(claim, &projection.Report{
			Outcome: eventlog.Failed, Cause: eventlog.CauseBadPayload, Error: eventlog.Advise(u.error).Error(), Permanent: true,
		})
	}
}
