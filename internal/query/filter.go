package query

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// admitsState reports whether a job in state s can match.
func admitsState(f *projection.Filter, s projection.State) bool {
	return (!f.Unfinished || !s.Finished()) && s.Matches(f.State)
}

// admitsNames tests the parts of a row that never change.
func admitsNames(f *projection.Filter, r *index.Row) bool {
	return r.ID > f.Parent && (f.Task == "" || f.Task == r.Task()) && (f.Queue == "" || f.Queue == r.Queue()) && (f.Key == "" || f.Key == r.Key())
}

// admits tests all but Parent, Search and IDs.
func admits(f *projection.Filter, r *index.Row) bool {
	return admitsState(f, r.State) && admitsNames(f, r) && !index.TimeOf(r.ChangedAt).Before(f.Since)
}

// searcher returns the test for Parent and Search, which need the whole job.
func searcher(f *projection.Filter) func(*projection.Job) bool {
	want := bytes.ToLower([]byte(f.Search))
	found := func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), want) }
	return func(j *projection.Job) bool {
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
