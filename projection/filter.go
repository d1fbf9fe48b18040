package projection

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// A Filter selects jobs. Each field that is set narrows it, so the zero Filter
// selects all.
type Filter struct {
	State      State     `json:"state,omitzero"` // [Failed] means retrying or dead
	Task       string    `json:"task,omitzero"`
	Queue      string    `json:"queue,omitzero"`
	Since      time.Time `json:"since,omitzero"` // last changed then or later
	Key        string    `json:"key,omitzero"`
	Parent     int64     `json:"parent,omitzero"`     // enqueued after that job
	Unfinished bool      `json:"unfinished,omitzero"` // not succeeded, dead or cancelled
	// Search is text to find in a job's payload or last error, in any case.
	Search string `json:"search,omitzero"`
	// IDs, unless nil, are the only jobs considered. An empty list matches none.
	IDs []int64 `json:"ids,omitzero"`

	From   int64 `json:"from,omitzero"`   // the first id to consider, in the list's direction
	Limit  int   `json:"limit,omitzero"`  // at most this many; 0 means no limit
	Newest bool  `json:"newest,omitzero"` // highest id first
}

// Check refuses a filter that names an unknown state or a negative limit.
func (f *Filter) Check() error {
	if !slices.Contains(states, f.State) {
		return Invalid("unknown state %q; the states are %s", f.State, List(States()))
	}
	if f.Limit < 0 || f.From < 0 || f.Parent < 0 {
		return Invalid("the limit is %d, the first id %d and the parent %d; none can be negative", f.Limit, f.From, f.Parent)
	}
	return nil
}

// List joins names for a message.
func List[T ~string](names []T) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return strings.Join(words, ", ")
}

// AdmitsState reports whether a job in state s can match.
func (f *Filter) AdmitsState(s State) bool {
	return (!f.Unfinished || !s.Finished()) &&
		(f.State == "" || f.State == s || f.State == Failed && (s == Retrying || s == Dead))
}

// AdmitsNames tests the parts of a row that never change.
func (f *Filter) AdmitsNames(r *Row) bool {
	return r.ID > f.Parent && (f.Task == "" || f.Task == r.Task()) && (f.Queue == "" || f.Queue == r.Queue()) &&
		(f.Key == "" || f.Key == r.tied().key)
}

// Admits tests all but Parent, Search and IDs.
func (f *Filter) Admits(r *Row) bool {
	return f.AdmitsState(r.State) && f.AdmitsNames(r) && (f.Since.IsZero() || !timeOf(r.ChangedAt).Before(f.Since))
}

// Searcher returns the test for Parent and Search, which need the whole job.
func (f *Filter) Searcher() func(*Job) bool {
	want := bytes.ToLower([]byte(f.Search))
	found := func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), want) }
	return func(j *Job) bool {
		return (f.Parent == 0 || slices.Contains(j.After, f.Parent)) &&
			(len(want) == 0 || found([]byte(j.LastError)) || found(j.Payload) || found([]byte(unescaped(j.Payload))))
	}
}

// unescaped returns the strings of a payload that spells some character as an
// escape, so that a search for é also finds \u00e9.
func unescaped(payload json.RawMessage) string {
	if !bytes.ContainsRune(payload, '\\') {
		return ""
	}
	var text strings.Builder
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if s, ok := token.(string); ok {
			text.WriteString(s + "\x00")
		}
	}
	return text.String()
}
