package sqlexport_test

import (
	"testing"
	"time"
)

func TestFollowShowsWholeCommandsOfARunningQueue(t *testing.T) {
	t.Parallel()
	q, path := openQueue(t, tempPath(t)), tempPath(t)
	stop := follow(t, q, path)
	awaitCurrent(t, q, path)
	stopWork := repeat(t, func() { runChores(q, 10) })
	for range 4 {
		time.Sleep(100 * time.Millisecond)
		wantFaithful(t, q, path)
	}
	stopWork()
	awaitCurrent(t, q, path)
	stop()
	wantFaithful(t, q, path)
	wantAlone(t, path)
}
