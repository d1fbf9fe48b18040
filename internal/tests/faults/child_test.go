//go:build linux

package faults_test

import (
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
)

func TestMain(m *testing.M) { child.Main(m.Run, play) }

// An actor is a child process that plays a [part].
type actor struct{ *child.Actor }

// start runs the part, under the wrapper command if there is one.
func start(t *testing.T, p part, wrapper ...string) actor {
	t.Helper()
	return actor{child.Play(t, "the child", p, wrapper...)}
}

func (c actor) awaitBeginning(a activity, skips int) {
	c.T.Helper()
	c.AwaitMatch(string(a), skips+1, func(r child.Remark) bool { return r.Kind == began && r.Text == string(a) })
}

// awaitMore returns once the actor has made n further remarks of a kind.
func (c actor) awaitMore(kind child.Kind, n int) {
	c.T.Helper()
	c.Await(kind, len(c.Said(kind))+n)
}

// kill returns all that the actor has said.
func (c actor) kill() []child.Remark {
	c.Kill()
	return c.Remarks()
}

func expectNoErrors(t *testing.T, remarks []child.Remark) {
	t.Helper()
	if errs := child.Only(refused, remarks); len(errs) > 0 {
		t.Errorf("%d calls failed, the first with: %s", len(errs), errs[0].Text)
	}
}
