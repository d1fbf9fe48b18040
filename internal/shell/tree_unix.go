//go:build unix

package shell

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"
)

// A mark is a number that a command's shell is given and all its descendants inherit.
type mark uint

const noMark mark = 0

// A treeID is what it takes to find a command's processes.
type treeID struct {
	shell int // the shell's process id, which is also that of its group and its session
	mark  mark
}

// signalGroup ignores the error of a group that has no process left.
func (id treeID) signalGroup(s syscall.Signal) { _ = syscall.Kill(-id.shell, s) }

// A tree is a command's shell and all its descendants.
type tree struct {
	treeID
	session int           // the shell's, as snapshots number it; 0 once it is empty
	members []processInfo // those that ran at the last update
}

func newTree(id treeID) *tree {
	return &tree{treeID: id, session: snapshotPID(id.shell)}
}

func newTrees(ids map[treeID]bool) (trees []*tree) {
	for id := range ids {
		trees = append(trees, newTree(id))
	}
	return trees
}

// update finds the members: the processes that have the mark, are in the shell's session
// or were members before, and then the children and sessions of those. All are descendants,
// because the only way into a session is to be started by a process in it.
func (t *tree) update(s *snapshot) {
	pending := slices.Concat(s.byMark[t.mark], s.bySession[t.session])
	for _, known := range t.members {
		if p, found := s.byPID[known.pid]; found && p.started == known.started {
			pending = append(pending, p)
		}
	}
	if len(s.bySession[t.session]) == 0 {
		t.session = 0 // Its id is free for reuse.
	}

	t.members = nil
	seenPIDs, seenSessions := map[int]bool{}, map[int]bool{}
	for i := 0; i < len(pending); i++ {
		p := pending[i]
		if seenPIDs[p.pid] {
			continue
		}
		seenPIDs[p.pid] = true
		if !p.ended {
			t.members = append(t.members, p)
		}
		for _, child := range s.byParent[p.pid] {
			if child.started >= p.started { // An older one had an earlier parent with this id.
				pending = append(pending, child)
			}
		}
		if !seenSessions[p.session] {
			seenSessions[p.session] = true
			pending = append(pending, s.bySession[p.session]...)
		}
	}
}

// refresh updates the tree, and reports whether it could.
func (t *tree) refresh() bool {
	s, err := takeSnapshot()
	if err == nil {
		t.update(s)
	}
	return err == nil
}

func (t *tree) isGone() bool { return t.refresh() && len(t.members) == 0 }

// stop sends TERM, and KILL after [KillDelay]. It returns when no member is left.
func (t *tree) stop() {
	defer t.signalGroup(syscall.SIGKILL) // for a process that the system hides from snapshots
	gone := t.isGone()                   // This also notes who the members are, while their parents live.
	t.signalGroup(syscall.SIGTERM)
	t.signalGroup(syscall.SIGCONT) // A stopped process could not act on TERM.
	if gone {
		return
	}
	t.terminateOutsideGroup()
	ctx, cancel := context.WithTimeout(context.Background(), KillDelay)
	defer cancel()
	if !pollUntil(ctx, t.isGone) {
		killTrees(t)
	}
}

func (t *tree) terminateOutsideGroup() {
	t.refresh()
	for _, p := range t.members {
		if p.group != t.session {
			_ = p.signal(syscall.SIGTERM)
			_ = p.signal(syscall.SIGCONT)
		}
	}
}

// killTrees returns when no member of the trees is left.
func killTrees(trees ...*tree) {
	pollUntil(context.Background(), func() bool {
		s, err := takeSnapshot()
		trees = slices.DeleteFunc(trees, func(t *tree) bool {
			if err != nil {
				t.signalGroup(syscall.SIGKILL)
				return false
			}
			t.update(s)
			if t.session != 0 {
				t.signalGroup(syscall.SIGKILL)
			}
			return !t.killMembers()
		})
		return len(trees) == 0
	})
}

// killMembers reports whether there was any member to wait for. It does not count another
// user's process in another session, such as a service that sudo started, which may never end.
func (t *tree) killMembers() (found bool) {
	for _, p := range t.members {
		if err := p.signal(syscall.SIGKILL); !errors.Is(err, syscall.EPERM) || p.session == t.session {
			found = true
		}
	}
	return found
}

// pollUntil reports whether done returned true before ctx ended.
func pollUntil(ctx context.Context, done func() bool) bool {
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}
