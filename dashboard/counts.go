package dashboard

import "github.com/rewindq/rewindq/queue"

type stateCount struct {
	State queue.State
	Jobs  int64
}

// byState lists the states in the order in which a job passes them.
func byState(c queue.Counts) []stateCount {
	return []stateCount{
		{queue.Waiting, c.Waiting}, {queue.Queued, c.Queued}, {queue.Running, c.Running}, {queue.Retrying, c.Retrying},
		{queue.Succeeded, c.Succeeded}, {queue.Dead, c.Dead}, {queue.Cancelled, c.Cancelled},
	}
}

func unfinished(c queue.Counts) int64 { return c.Waiting + c.Queued + c.Running + c.Retrying }
