package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// exchangeBytes bounds the texts that one exchange carries.
const exchangeBytes = 8 << 20

// exchangeLoop makes one exchange after another until the session has left. Notes and
// reports stay pending, and are sent again, until an exchange confirms them.
func (s *session) exchangeLoop() error {
	var pause time.Duration
	for turn := int64(1); ; turn++ {
		ctx, cancel := context.WithCancel(context.Background())
		call, holds := s.nextExchange(turn, cancel)
		sent := time.Now()
		err := s.exchange(ctx, call, holds)
		interrupted := ctx.Err() != nil
		cancel()
		switch {
		case err == nil:
			pause = 0
			pending := s.accept(call, holds, s.lease.renew(sent, call.Reply.Lease.Duration()))
			if call.Leaving {
				return nil
			}
			s.letQuickJobsFinish(pending, len(call.Reply.Claims))
		case interrupted:
		case call.IsBrief() && errors.Is(err, queue.ErrInvalid): // The owner does not know the rest.
			s.lastReply = lastReply{}
		case isFatal(err):
			return err
		default:
			s.noteFailure(err)
			pause = min(max(2*pause, 10*time.Millisecond), time.Second)
			time.Sleep(pause)
		}
	}
}

func (s *session) exchange(ctx context.Context, call *backend.Exchange, holds int) error {
	call.Wait = s.lease.maxWait(call.Wait)
	// A large report may simply be slow, but a heartbeat that is late is on a dead connection.
	if deadline := s.lease.deadline(call.Wait > 0 && holds > 0); deadline > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, deadline)
		defer cancel()
	}
	return s.handle().Backend.Do(ctx, call)
}

func isFatal(err error) bool {
	final := []error{
		queue.ErrClosed, queue.ErrInvalid, queue.ErrReadOnly, queue.ErrUnauthorized,
		queue.ErrMoved, queue.ErrDamaged, queue.ErrNotQueue, queue.ErrFormatTooNew,
	}
	return slices.ContainsFunc(final, func(target error) bool { return errors.Is(err, target) })
}

func (s *session) noteFailure(err error) {
	s.mu.Lock()
	first := s.lastErr == nil
	s.lastErr = err
	s.mu.Unlock()
	if first {
		s.handle().Config.Log(slog.LevelWarn, "rewindq: the worker cannot reach its queue, and keeps trying", slog.Any("error", err))
	}
}

// nextExchange states what the session holds and has to say. Holds counts the claims that it does not report on.
func (s *session) nextExchange(turn int64, interrupt func()) (call *backend.Exchange, holds int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call = &backend.Exchange{Turn: turn}

	room := exchangeBytes
	call.Notes = within(&room, s.notes, func(n *rules.Note) int { return len(n.Text) + len(n.Value) })
	if len(call.Notes) == len(s.notes) { // A report ends its claim, so its notes go first.
		call.Reports = within(&room, s.reports, func(r *rules.Report) int { return len(r.Result) + len(r.Error) })
	}

	holds = len(s.held) + len(s.reports) - len(call.Reports)
	switch {
	case s.exhausted || s.running.Err() != nil:
		call.Leaving = holds == 0
	case s.goal == oneJob:
		call.Free = 1
	default:
		call.Free = max(s.concurrency-holds, 0)
	}
	s.describe(call)
	s.interrupt = nil
	if len(call.Notes)+len(call.Reports) == 0 && !call.Leaving && (holds > 0 || s.goal == untilStopped || s.throttled) {
		call.Wait, s.interrupt = backend.Forever, interrupt
		if s.throttled { // The jobs may go to another worker, and then Drain is done.
			call.Wait = queue.Seconds(250 * time.Millisecond)
		}
	}
	return call, holds
}

// within returns as many items as fit in room, which it reduces.
func within[T any](room *int, items []T, size func(*T) int) []T {
	n := 0
	for ; n < len(items) && *room > 0; n++ {
		*room -= 64 + size(&items[n])
	}
	return items[:n:n]
}

// wake cuts short an exchange that is waiting, because there is news. The caller holds s.mu.
func (s *session) wake() {
	if s.interrupt != nil {
		s.interrupt()
		s.interrupt = nil
	}
}

// accept acts on the reply to an exchange, and returns the number of reports that were then pending.
func (s *session) accept(call *backend.Exchange, holds int, inTime bool) int {
	type stop struct {
		*attempt
		cause error
	}
	var stops []stop
	tell := func(claims []int64, cause error) {
		for _, claim := range claims {
			if a := s.held[claim]; a != nil {
				a.told.Store(true)
				stops = append(stops, stop{a, cause})
			}
		}
	}
	s.mu.Lock()
	s.interrupt, s.lastErr = nil, nil
	waiters := slices.Clone(s.noteWaiters[:len(call.Notes)])
	s.notes, s.noteWaiters = slices.Delete(s.notes, 0, len(waiters)), slices.Delete(s.noteWaiters, 0, len(waiters))
	s.reports = slices.Delete(s.reports, 0, len(call.Reports))
	pending := len(s.reports)
	s.signalIfStored()
	s.lastReply.set(call)
	tell(call.Reply.Cancelled, ErrCancelled)
	tell(call.Reply.Ended, ErrLost)
	// Claims that come too late are not held, so the next exchange gives them back or gets them again.
	if s.running.Err() == nil && inTime {
		for _, claim := range call.Reply.Claims {
			s.start(claim)
		}
	}
	// Fake time does not pass by waiting, so there a rate limit ends a Drain.
	worthWaiting := s.goal == untilEmpty && call.Reply.Throttled || s.goal == oneJob && call.Reply.Recovering
	s.throttled = worthWaiting && s.fakeClock() == nil
	idle := len(call.Reply.Claims)+holds == 0 && !s.throttled
	s.exhausted = s.exhausted || s.goal == oneJob && s.started > 0 || s.goal != untilStopped && idle
	s.mu.Unlock()
	for _, told := range stops {
		told.stop(told.cause)
	}
	wakeAll(waiters)
	return pending
}

func wakeAll(waiters []chan struct{}) {
	for _, waiter := range waiters {
		if waiter != nil {
			close(waiter)
		}
	}
}
