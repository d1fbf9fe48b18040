package index

import (
	"slices"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestAParentForgetsItsFinishedChildren(t *testing.T) {
	r := newRig(t)
	parent := r.enqueue(eventlog.Spec{}).ID
	child := eventlog.Spec{After: []int64{parent}}
	unfinished, retried := r.enqueue(child), r.enqueue(child)
	for range 1000 {
		r.apply(r.enqueue(child), eventlog.Event{Kind: eventlog.Cancelled})
		r.apply(retried, eventlog.Event{Kind: eventlog.Cancelled}, eventlog.Event{Kind: eventlog.Retried})
		r.Remove(&r.enqueue(child).Row)
		if kept := r.Children(parent); len(kept) > 4 || !slices.Contains(kept, unfinished) || !slices.Contains(kept, retried) {
			t.Fatalf("the parent keeps %d children, and should keep the 2 that are unfinished", len(kept))
		}
	}
}

func TestChildrenCanFinishWhileTheyAreRangedOver(t *testing.T) {
	r := newRig(t)
	parent := r.enqueue(eventlog.Spec{}).ID
	for range 100 {
		r.enqueue(eventlog.Spec{After: []int64{parent}})
	}
	for i, child := range r.Children(parent) {
		expect.Equal(t, "the child", child.ID, parent+1+int64(i))
		r.apply(child, eventlog.Event{Kind: eventlog.Cancelled})
	}
	expect.Equal(t, "the children left", len(r.Children(parent)), 0)
}
