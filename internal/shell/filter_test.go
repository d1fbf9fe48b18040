//go:build unix

package shell

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestHowLongAJobWaitsForOutput(t *testing.T) {
	for name, c := range map[string]struct {
		activity      activity
		reads, writes int // for how many seconds it reads its input, and writes output
		want          time.Duration
	}{
		"an idle child":                     {activity: idle, writes: 100},
		"a busy background child":           {activity: busyBackground, writes: 100, want: time.Second},
		"a silent child with a pipe":        {activity: sleepingFilter, want: 2 * time.Second},
		"a filter that writes slowly":       {activity: sleepingFilter, writes: 5, want: 7 * time.Second},
		"a child with a pipe that chatters": {activity: sleepingFilter, writes: 100, want: 10 * time.Second},
		"a filter that computes":            {activity: activeFilter, want: 10 * time.Second},
		"a filter that reads slowly":        {activity: activeFilter, reads: 60, want: 70 * time.Second},
	} {
		exited := time.Unix(0, 0)
		wait := filterWait{progressed: exited, active: exited}
		second := 0
		for wait.expectsMore(time.Unix(int64(second), 0), observation{c.activity, max(c.reads-second, 0)}, int64(min(second, c.writes))) {
			second++
		}
		expect.Equal(t, name+": the wait", time.Duration(second)*time.Second, c.want)
	}
}
