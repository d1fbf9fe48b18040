package rules

import (
	"iter"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/limits"
)

// A Plan says what becomes of each entry of a batch.
type Plan struct {
	Receipt
	asked []NewJob
	// notes give the idempotency keys of entries that met a unique key to its holder.
	notes []eventlog.Event
	// These hold the keys of the batch's earlier entries. They are nil for a single job.
	unique, idempotent map[index.TaskKey]int64
}

// Enqueue plans a batch that has passed [CheckBatch]: all of it, or nothing.
func (r *Rules) Enqueue(jobs []NewJob) (Plan, error) {
	p := Plan{Receipt: Receipt{IDs: make([]int64, len(jobs)), CreatedAt: r.Now, Seed: r.Seed}, asked: jobs}
	if len(jobs) > 1 {
		p.unique, p.idempotent = map[index.TaskKey]int64{}, map[index.TaskKey]int64{}
	}
	next := r.State.Summary().LastJob + 1
	for i := range jobs {
		original, err := p.original(r.State, &jobs[i])
		waits := false
		if err == nil && original == 0 {
			waits, err = r.mustWait(jobs[i].After, p.parentsOf(&jobs[i]))
		}
		switch {
		case err != nil:
			return Plan{}, limits.InBatch(err, i, len(jobs))
		case original != 0:
			p.IDs[i] = original
			p.Duplicates = append(p.Duplicates, i)
			continue
		case waits:
			p.Waiting = append(p.Waiting, i)
		}
		p.IDs[i] = next
		remember(p.unique, jobs[i].Task, jobs[i].Unique, next)
		remember(p.idempotent, jobs[i].Task, jobs[i].Idempotent, next)
		next++
	}
	return p, nil
}

func remember(holders map[index.TaskKey]int64, task, key string, job int64) {
	if holders != nil && key != "" {
		holders[index.TaskKey{Task: task, Key: key}] = job
	}
}

// original returns the job that n repeats, or 0.
func (p *Plan) original(state State, n *NewJob) (int64, error) {
	if key := (index.TaskKey{Task: n.Task, Key: n.Idempotent}); key.Key != "" {
		if holder, err := state.IdempotentHolder(key); holder != 0 || p.idempotent[key] != 0 || err != nil {
			return max(holder, p.idempotent[key]), err
		}
	}
	if n.Unique == "" {
		return 0, nil
	}
	key := index.TaskKey{Task: n.Task, Key: n.Unique}
	holder := max(state.UniqueHolder(key), p.unique[key])
	if holder != 0 && n.Idempotent != "" {
		p.notes = append(p.notes, eventlog.Event{
			Kind: eventlog.Noted, Note: eventlog.NoteDuplicate, Job: holder, Spec: eventlog.Spec{Task: n.Task, Idempotent: n.Idempotent},
		})
		remember(p.idempotent, n.Task, n.Idempotent, holder)
	}
	return holder, nil
}

// Events yields the plan's events one at a time, since a batch can be large. If the request
// can be sent again, the first of them lists the duplicates, from which [ReceiptOf] answers.
func (p *Plan) Events(resendable bool) iter.Seq[*eventlog.Event] {
	return func(yield func(*eventlog.Event) bool) {
		var e eventlog.Event
		if resendable {
			e.Duplicates = p.duplicatePairs()
		}
		for i := range p.asked {
			if p.duplicate(i) {
				continue
			}
			p.fill(&e, p.asked, i)
			if !yield(&e) {
				return
			}
			e.Duplicates = nil
		}
		for i := range p.notes {
			p.notes[i].Duplicates, e.Duplicates = e.Duplicates, nil
			if !yield(&p.notes[i]) {
				return
			}
		}
	}
}
