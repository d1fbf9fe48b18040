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
		call := s.nextExchange(turn, cancel)
		sent := time.Now()
		err := s.exchange(ctx, call)
		interrupted := ctx.Err() != nil
		cancel()
		switch {
		case err == nil:
			pause = 0
			pending := s.accept(call, s.lease.renew(sent, call.Reply.Lease.Duration()))
			if call.Leaving {
				return nil
			}
			s.letQuickJobsFinish(pending, len(call.Reply.Claims))
		case interrupted:
		case isFatal(err):
			return err
		default:
			s.noteFailure(err)
			pause = min(max(2*pause, 10*time.Millisecond), time.Second)
			time.Sleep(pause)
		}
	}
}

func (s *session) exchange(ctx context.Context, call *backend.Exchange) error {
	call.Wait = s.lease.maxWait(call.Wait)
	// A large report may simply be slow, but a heartbeat that is late is on a dead connection.
	if deadline := s.lease.deadline(call.Wait > 0 && len(call.Holding) > 0); deadline > 0 {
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

// nextExchange states all that the session holds and has to say.
func (s *session) nextExchange(turn int64, interrupt func()) *backend.Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	call := &backend.Exchange{Worker: s.info, Turn: turn}
	call.Worker.Tasks = s.registry.Load().tasks

	room := exchangeBytes
	call.Notes = within(&room, s.notes, func(n *rules.Note) int { return len(n.Text) + len(n.Value) })
	if len(call.Notes) == len(s.notes) { // A report ends its claim, so its notes go first.
		call.Reports = within(&room, s.reports, func(r *rules.Report) int { return len(r.Result) + len(r.Error) })
	}
	for _, report := range s.reports[len(call.Reports):] {
		call.Stopping = append(call.Stopping, report.Claim)
	}
	for claim, a := range s.held {
		if a.told.Load() {
			call.Stopping = append(call.Stopping, claim)
		} else {
			call.Holding = append(call.Holding, claim)
		}
	}

	holds := len(call.Holding) + len(call.Stopping)
	switch {
	case s.exhausted || s.running.Err() != nil:
		call.Leaving = holds == 0
	case s.goal == oneJob:
		call.Free = 1
	default:
		call.Free = max(s.concurrency-holds, 0)
	}
	s.interrupt = nil
	if len(call.Notes)+len(call.Reports) == 0 && !call.Leaving && (holds > 0 || s.goal == untilStopped || s.throttled) {
		call.Wait, s.interrupt = backend.Forever, interrupt
		if s.throttled { // The jobs may go to another worker, and then Drain is done.
			call.Wait = queue.Seconds(250 * time.Millisecond)
		}
	}
	return call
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
func (s *session) accept(call *backend.Exchange, inTime bool) int {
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
	idle := len(call.Reply.Claims)+len(call.Holding)+len(call.Stopping) == 0 && !s.throttled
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
