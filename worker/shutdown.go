package worker

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// storeTimeout is how long a stopping worker waits for its last notes and reports to reach the disk.
const storeTimeout = 2 * time.Second

// shutDown returns on time even if a handler does not.
func (s *session) shutDown() error {
	s.mu.Lock()
	s.wake()
	idle := len(s.held)+len(s.reports) == 0
	s.mu.Unlock()
	if idle { // It has only to deregister, which is not worth the grace if the queue is down.
		s.endsWithin(storeTimeout, nil)
		return nil
	}
	if s.endsWithin(s.grace, s.graceEnded) {
		return nil
	}
	s.stopAll(ErrShutdown)
	if s.endsWithin(s.stopTimeout, nil) {
		return nil
	}
	for _, a := range s.attempts() {
		a.recordStuckHandler()
	}
	s.mu.Lock()
	stored := make(chan struct{})
	s.stored = stored
	s.signalIfStored()
	s.mu.Unlock()
	s.endsWithin(storeTimeout, stored)

	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.reports) == 0 {
		return nil
	}
	cause := s.lastErr
	if cause == nil {
		cause = errors.New("the queue did not answer in time")
	}
	return fmt.Errorf("the worker stopped before the outcomes of %d jobs were stored, so they may run again: %w", len(s.reports), cause)
}

// signalIfStored ends a shutdown's wait once only stuck handlers are left. The caller holds s.mu.
func (s *session) signalIfStored() {
	if s.stored != nil && len(s.notes)+len(s.reports) == 0 && len(s.held) > 0 {
		close(s.stored)
		s.stored = nil
	}
}

func (s *session) attempts() []*attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.held))
}

func (s *session) stopAll(cause error) {
	for _, a := range s.attempts() {
		a.stop(cause)
	}
}

// abandon ends a session that can no longer reach its queue.
func (s *session) abandon() {
	s.stopAll(ErrLost)
	for {
		changed := make(chan struct{})
		s.mu.Lock()
		s.interrupt = func() { close(changed) }
		running := len(s.held)
		s.mu.Unlock()
		if running == 0 {
			return
		}
		<-changed
	}
}
