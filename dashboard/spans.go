package dashboard

import (
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A span is a stretch of a job's life in one state, placed on a strip 100 wide.
type span struct {
	State    queue.State // Failed for an attempt that failed
	Start    time.Time
	Length   time.Duration
	X, Width float64
}

const thinnestSpan = 0.6

func spansOf(history []queue.Change, now time.Time) []span {
	var spans []span
	for i, change := range history {
		last := len(spans) - 1
		if i > 0 && change.Job.State == history[i-1].Job.State {
			continue
		}
		if last >= 0 {
			spans[last].Length = change.Time.Sub(spans[last].Start)
		}
		if last >= 0 && (change.Kind == queue.EventFailed || change.Kind == queue.EventSucceeded) {
			spans[last].State = change.Job.State
		}
		spans = append(spans, span{State: change.Job.State, Start: change.Time, Length: now.Sub(change.Time)})
	}
	if history[len(history)-1].Job.State.Finished() {
		spans = spans[:len(spans)-1]
	}
	return layOut(spans)
}

// layOut gives each span its share of the strip, and a short one enough to be seen.
func layOut(spans []span) []span {
	var total time.Duration
	var shown []span
	for _, s := range spans {
		if s.Length > 0 {
			total, shown = total+s.Length, append(shown, s)
		}
	}
	least := min(thinnestSpan, 50/float64(max(len(shown), 1)))
	spare, x := 100-least*float64(len(shown)), 0.0
	for i := range shown {
		shown[i].X, shown[i].Width = x, least+spare*float64(shown[i].Length)/float64(total)
		x += shown[i].Width
	}
	return shown
}
