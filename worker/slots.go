package worker

import (
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/linger"
	"github.com/rewindq/rewindq/internal/rules"
)

// start hands a claim to a slot. The caller holds s.mu.
func (s *session) start(claim backend.Claim) {
	a := s.newAttempt(s.base, claim, s)
	s.held[claim.Claim] = a
	s.started++
	if s.slots < len(s.held) {
		s.slots++
		go s.slot()
	}
	s.starting.Add(1)
	s.work <- a
}

// A slot runs one attempt after another, which spares each a new goroutine and
// the growing of its stack.
func (s *session) slot() {
	exited := true
	defer func() {
		if exited { // by a handler's runtime.Goexit
			go s.slot()
		}
	}()
	goroutine := currentGoroutine()
	for a := range s.work {
		s.starting.Done()
		var began time.Time
		if len(s.outcomeHooks) > 0 {
			began = time.Now()
		}
		a.run(goroutine, func(report rules.Report) {
			defer s.addReport(report)
			s.announceOutcome(a, &report, began)
		})
	}
	exited = false
}

func (s *session) addNote(note rules.Note, stored chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes, s.noteWaiters = append(s.notes, note), append(s.noteWaiters, stored)
	s.wake()
}

func (s *session) addReport(report rules.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, report.Claim)
	s.reports = append(s.reports, report)
	s.wake()
}

// letQuickJobsFinish lets jobs that were claimed together be reported together, in one commit.
func (s *session) letQuickJobsFinish(reportsBefore, claimed int) {
	s.starting.Wait()
	linger.Until(reportsBefore+claimed, linger.Gap(claimed/2), func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.reports)
	})
}
