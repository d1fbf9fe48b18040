package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
)

func TestNewestJobsPastTheMemoryBoundComeInOrder(t *testing.T) {
	q := queuetest.New(t)
	large := queue.Request{Task: "t", Payload: strings.Repeat("x", heldBytes/40)}
	if _, err := q.EnqueueMany(t.Context(), slices.Repeat([]queue.Request{large}, 45)); err != nil {
		t.Fatal(err)
	}
	found, err := findNewest(t.Context(), q, queue.Filter{}, 43)
	if err != nil || !found.more || len(found.older) == 0 {
		t.Fatalf("more is %t with %d jobs past the bound, error %v; want more, and some", found.more, len(found.older), err)
	}
	next := int64(3)
	for job, err := range found.inOrder(t.Context(), q, queue.Filter{}) {
		if err != nil || job.ID != next {
			t.Fatalf("got job %d, error %v; want job %d", job.ID, err, next)
		}
		next++
	}
	if next != 46 {
		t.Errorf("the last job was %d, want 45", next-1)
	}
}
