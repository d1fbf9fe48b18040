package worker

import "github.com/rewindq/rewindq/internal/backend"

// lastReply is what a brief exchange needs of the last reply that the session acted on.
type lastReply struct {
	turn   int64   // 0 if the next exchange must be full
	claims []int64 // those that it gave, or said to stop
}

func (r *lastReply) set(call *backend.Exchange) {
	r.turn, r.claims = 0, r.claims[:0]
	if !call.Reply.Brief {
		return
	}
	r.turn = call.Turn
	for i := range call.Reply.Claims {
		r.claims = append(r.claims, call.Reply.Claims[i].Claim)
	}
	r.claims = append(r.claims, call.Reply.Cancelled...)
	r.claims = append(r.claims, call.Reply.Ended...)
}

// describe adds to an exchange who the worker is and what it holds: if it can, only
// what the last reply changed. The caller holds s.mu.
func (s *session) describe(call *backend.Exchange) {
	// Tasks are only ever added, so their number shows a change.
	if tasks := s.currentRegistry().tasks; len(tasks) != len(s.info.Tasks) {
		s.info.Tasks, s.lastReply = tasks, lastReply{}
	}
	call.Worker = s.info
	for _, report := range s.reports[len(call.Reports):] {
		call.Stopping = append(call.Stopping, report.Claim)
	}
	if s.lastReply.turn == 0 || call.Leaving {
		for _, a := range s.held {
			a.listIn(call)
		}
		return
	}
	call.Since, call.Worker.Tasks, call.Worker.Queues = s.lastReply.turn, nil, nil
	for _, claim := range s.lastReply.claims {
		if a := s.held[claim]; a != nil {
			a.listIn(call)
		}
	}
}

func (a *attempt) listIn(call *backend.Exchange) {
	if a.told.Load() {
		call.Stopping = append(call.Stopping, a.Claim.Claim)
	} else {
		call.Holding = append(call.Holding, a.Claim.Claim)
	}
}
