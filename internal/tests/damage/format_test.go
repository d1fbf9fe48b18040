package damage_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

var record = flag.Bool("record", false, "write the sample queues of the current format to testdata")

func TestTheSamplesOfEachFormatOpenWhole(t *testing.T) {
	for format := 1; format <= store.Format; format++ {
		if _, err := os.Stat(fmt.Sprint("testdata/format", format)); err != nil && format == store.Format && !*record {
			break // A format gets its samples when it is released.
		}
		for name, crashed := range map[string]bool{"closed": false, "crashed": true} {
			base := filepath.Join("testdata", fmt.Sprint("format", format), name)
			if *record && format == store.Format {
				recordSample(t, base, tell(t, 4, crashed))
			}
			t.Run(fmt.Sprint(format, "/", name), func(t *testing.T) {
				want, err := os.ReadFile(base + ".jsonl")
				expect.OK(t, err)
				im := image{file: unzip(t, base+".db.gz")}
				if crashed {
					_, err := open(im.write(t))
					expectReport(t, err) // The file alone is not the whole queue.
					im.tail = unzip(t, base+".db.tail.gz")
				}
				path := im.write(t)
				for i, options := range [][]queue.OpenOption{{queue.ReadOnly()}, nil, nil} {
					expectSample(t, fmt.Sprint("open ", i+1), dump(t, path, options...), want)
				}
			})
		}
	}
}

// expectSample compares JSON lines by their values. An object may have gained keys since its sample was recorded.
func expectSample(t *testing.T, what string, got, want []byte) {
	t.Helper()
	gotLines, wantLines := slices.Collect(bytes.Lines(got)), slices.Collect(bytes.Lines(want))
	expect.Equal(t, what+": lines", len(gotLines), len(wantLines))
	for i := range min(len(gotLines), len(wantLines)) {
		var gotValue, wantValue any
		expect.OK(t, errors.Join(json.Unmarshal(gotLines[i], &gotValue), json.Unmarshal(wantLines[i], &wantValue)))
		if !reflect.DeepEqual(withoutGainedKeys(gotValue, wantValue), wantValue) {
			t.Errorf("%s gives\n%.500s\nwant\n%.500s", what, gotLines[i], wantLines[i])
		}
	}
}

// gainedKeys are those that a job or a schedule has now, and had not in format 1.
var gainedKeys = []string{"uid", "backoff", "timeout_seconds", "max_attempts", "priority", "key", "unique", "headers"}

func withoutGainedKeys(got, want any) any {
	switch got := got.(type) {
	case map[string]any:
		want, _ := want.(map[string]any)
		for key, value := range got {
			if wanted, had := want[key]; had {
				got[key] = withoutGainedKeys(value, wanted)
			} else if _, isEvent := got["seq"]; !isEvent && slices.Contains(gainedKeys, key) {
				delete(got, key)
			}
		}
	case []any:
		want, _ := want.([]any)
		for i := range min(len(got), len(want)) {
			got[i] = withoutGainedKeys(got[i], want[i])
		}
	}
	return got
}

func TestTheStoryHoldsEveryKindOfEvent(t *testing.T) {
	events, err := collect(mustOpen(t, tell(t, 4, false).write(t)).Events(t.Context(), 0, queue.Kept()))
	expect.OK(t, err)
	for _, kind := range eventlog.Kinds() {
		// Only a restore or damage skips ids, and TestSalvageCrossesSkippedIDs has such a queue.
		if kind != eventlog.IDsSkipped && !slices.ContainsFunc(events, func(e queue.Event) bool { return e.Kind == kind }) {
			t.Errorf("there is no %s event; add one to the story", kind)
		}
	}
}

// dump verifies a queue, and returns a line for each event, each job and its settings.
func dump(t *testing.T, path string, options ...queue.OpenOption) []byte {
	q, err := open(path, options...)
	expect.OK(t, err)
	events, eventsErr := collect(q.Events(t.Context(), 0, queue.Kept()))
	jobs, jobsErr := collect(q.List(t.Context(), queue.Filter{}))
	settings, settingsErr := q.Settings(t.Context())
	expect.OK(t, errors.Join(eventsErr, jobsErr, settingsErr, q.Verify(t.Context()), q.Close()))
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	for _, event := range events {
		expect.OK(t, lines.Encode(event))
	}
	for _, job := range jobs {
		expect.OK(t, lines.Encode(job))
	}
	expect.OK(t, lines.Encode(settings))
	return text.Bytes()
}

func recordSample(t *testing.T, base string, im image) {
	expect.OK(t, os.MkdirAll(filepath.Dir(base), 0o755))
	expect.OK(t, os.WriteFile(base+".jsonl", dump(t, im.write(t), queue.ReadOnly()), 0o644))
	for suffix, content := range map[string][]byte{".db.gz": im.file, ".db.tail.gz": im.tail} {
		if content != nil {
			var zipped bytes.Buffer
			w := gzip.NewWriter(&zipped)
			_, err := w.Write(content)
			expect.OK(t, errors.Join(err, w.Close()))
			expect.OK(t, os.WriteFile(base+suffix, zipped.Bytes(), 0o644))
		}
	}
}

func unzip(t *testing.T, path string) []byte {
	zipped, err := os.ReadFile(path)
	expect.OK(t, err)
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	expect.OK(t, err)
	content, err := io.ReadAll(r)
	expect.OK(t, err)
	return content
}
