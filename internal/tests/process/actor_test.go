//go:build linux

package process_test

import (
	"cmp"

	"github.com/rewindq/rewindq/internal/testkit/child"
)

// An actor is a child process that plays a [part].
type actor struct {
	*child.Actor
	role    role
	mayWarn bool
}

// launch starts an actor, which fails the test if it meets an error or logs a warning.
func (s *site) launch(p part) *actor {
	s.t.Helper()
	p.Name = s.newName(string(p.Role))
	p.Path = cmp.Or(p.Path, s.path)
	p.Scratch = s.scratch
	a := &actor{Actor: child.Play(s.t, p.Name, p), role: p.Role}
	s.t.Cleanup(func() {
		if warnings := a.Said(warned); len(warnings) > 0 && !a.mayWarn {
			s.t.Errorf("%s warned: %s", a.Name, warnings[0].Text)
		}
	})
	return a
}

// start returns once the actor has the queue open. The first to do so is the owner.
func (s *site) start(p part) *actor {
	s.t.Helper()
	a := s.launch(p)
	a.Await(child.Opened, 1)
	return a
}

func (a *actor) openGate() {
	a.T.Helper()
	a.Signal(gateSignal)
}
