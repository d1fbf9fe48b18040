package props_test

import (
	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
)

// One set serves all three sorts of key, which must not be mistaken for each other.
var keyNames = []string{"k1", "k2"}

func (r *request) setKey(key string) {
	r.settings.key, r.options = key, append(r.options, queue.Key(key))
}

func (r *request) setUnique(key string) {
	r.settings.unique, r.options = key, append(r.options, queue.Unique(key))
}

func (r *request) setIdempotent(key string) {
	r.settings.idempotent, r.options = key, append(r.options, queue.Idempotent(key))
}

func (r *request) setQueue(name string) {
	r.settings.queue, r.options = name, append(r.options, queue.InQueue(name))
}

func (r *request) addParent(id int64) {
	r.after, r.options = append(r.after, id), append(r.options, queue.After(id))
}

func (r *request) addParentEntry(entry int) {
	r.afterEntries, r.options = append(r.afterEntries, entry), append(r.options, queue.AfterEntries(entry))
}

func (m *machine) sometimes(f feature, label string) bool {
	return m.uses(f) && pick(m.t, label, false, true, false)
}

// drawKeys adds the ties that a schedule's job can have too.
func (m *machine) drawKeys(r *request) {
	if m.uses(keys) && rapid.Bool().Draw(m.t, "with a key") {
		r.setKey(pick(m.t, "key", keyNames...))
	}
	if m.sometimes(uniqueKeys, "unique") {
		r.setUnique(pick(m.t, "key", keyNames...))
	}
}

// drawEntry draws the request at a place in a batch.
func (m *machine) drawEntry(place int) request {
	r := drawRequest(m.t, m.model.now, jobOptions)
	m.drawKeys(&r)
	if m.sometimes(uniqueKeys, "idempotent") {
		r.setIdempotent(pick(m.t, "key", keyNames...))
	}
	if m.model.lastID > 0 && m.sometimes(parents, "after older jobs") {
		for range rapid.IntRange(1, 2).Draw(m.t, "parents") {
			r.addParent(drawID(m.t, m.model, func(j *job) bool { return !j.is(queue.Cancelled) }))
		}
	}
	if place > 0 && m.sometimes(parents, "after an entry") {
		r.addParentEntry(rapid.IntRange(0, place-1).Draw(m.t, "entry"))
	}
	return r
}

// plainRequest is for stories, which need jobs that are due and that a handler takes.
func (m *machine) plainRequest() request {
	return request{task: "mail", payload: []byte(`{"word":"Papaya"}`), settings: defaultSettings(m.model.now)}
}
