package props_test

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A scope is what one limit counts: a whole queue, or one key in it.
type scope struct{ queue, key string }

// A ratedStart is a claim made while its scope had a rate.
type ratedStart struct {
	scope
	job int64
	at  time.Time
	per time.Duration // of that rate
}

// holds names all that keeps a job back besides its time, by the codes of Explain.
func (m *model) holds(j *job) (codes []string) {
	set := m.queues[j.Queue]
	inQueue := len(m.where(func(other *job) bool { return other.inHand && other.Queue == j.Queue }))
	ofKey := m.where(func(other *job) bool { return j.Key != "" && other.Key == j.Key })
	holders := slices.DeleteFunc(slices.Clone(ofKey), func(other *job) bool { return !other.inHand })
	isAhead := func(other *job) bool { return other.ID < j.ID && !other.finished() && !other.is(queue.Running) }
	return codesThatApply(map[string]bool{
		"paused":            set.Paused,
		"queue_concurrency": set.Limit.Concurrency > 0 && inQueue >= set.Limit.Concurrency,
		"queue_rate":        m.rateIsSpent(scope{queue: j.Queue}),
		"key_running":       len(holders) >= max(set.PerKey.Concurrency, 1) && !slices.Equal(holders, []*job{j}),
		"key_order":         slices.ContainsFunc(ofKey, isAhead),
		"key_rate":          j.Key != "" && m.rateIsSpent(scope{j.Queue, j.Key}),
	})
}

func (m *model) limitOf(s scope) queue.StoredLimit {
	if s.key == "" {
		return m.queues[s.queue].Limit
	}
	return m.queues[s.queue].PerKey
}

func (m *model) countStart(j *job) {
	for _, s := range slices.Compact([]scope{{queue: j.Queue}, {j.Queue, j.Key}}) {
		if m.limitOf(s).Rate > 0 {
			m.starts = append(m.starts, ratedStart{s, j.ID, m.now, m.limitOf(s).Per.Duration()})
		}
	}
}

// expiry is when a start leaves its window.
func (m *model) expiry(s ratedStart) time.Time { return s.at.Add(m.limitOf(s.scope).Per.Duration()) }

func (m *model) rateIsSpent(s scope) bool {
	var inWindow int
	for _, start := range m.starts {
		if start.scope == s && m.expiry(start).After(m.now) {
			inWindow++
		}
	}
	rate := m.limitOf(s).Rate
	return rate > 0 && inWindow >= rate
}

// remembers reports whether a queue's starts are known for a span back from now.
// Each is only kept with its job, and for the span of the rate that it was made under.
func (m *model) remembers(name string, span time.Duration) bool {
	return !slices.ContainsFunc(m.starts, func(s ratedStart) bool {
		_, pruned := m.find(s.job)
		return s.queue == name && m.now.Sub(s.at) < span && (s.per < span || pruned != nil)
	})
}

// inRateWindow reports whether a rate may still need the job's starts.
func (m *model) inRateWindow(j *job) bool {
	set := m.queues[j.Queue]
	return m.now.Sub(j.UpdatedAt) < max(set.Limit.Per, set.PerKey.Per).Duration()
}

// throttles reports whether a worker has a job to wait for, which only rates hold back.
func (m *model) throttles(p profile) bool {
	isNoRate := func(code string) bool { return code != "queue_rate" && code != "key_rate" }
	return slices.ContainsFunc(m.jobs, func(j *job) bool {
		holds := m.holds(j)
		return j.dueAt(m.now) && m.mayTake(p, j) && len(holds) > 0 && !slices.ContainsFunc(holds, isNoRate)
	})
}
