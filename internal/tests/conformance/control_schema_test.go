package conformance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/rewindq/rewindq/queue"
)

var emailSchema = []byte(`{"type": "object", "required": ["to"], "properties": {"to": {"type": "string", "format": "email"}}}`)

func TestASchemaRefusesAPayloadAndNamesItsField(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueue("task", "older than the schema")
		q.ok(q.SetSchema(q.ctx, "task", emailSchema))
		q.restart()
		good := email{To: "a@example.com"}
		fails(t, errorOf(q.Enqueue(q.ctx, "task", map[string]int{"to": 1})), queue.ErrInvalid, `"task"`, "/to", "string")
		fails(t, errorOf(q.Enqueue(q.ctx, "task", struct{}{})), queue.ErrInvalid, "missing", "'to'")
		fails(t, errorOf(queue.NewTask[email]("task").EnqueueMany(q.ctx, q.Queue, []email{good, {To: "nobody"}})), queue.ErrInvalid, "entry 2 of 2", "/to")
		fails(t, q.SetSchedule(q.ctx, queue.Schedule{Name: "s", Cron: "@daily", Job: withPayload(struct{}{})}), queue.ErrInvalid, "'to'")
		equal(t, "events", q.stats().Seq, 2)

		q.enqueue("task", good)
		q.ok(q.SetSchema(q.ctx, "task", nil))
		q.enqueue("task", 1)
		q.expectRuns(1, 2, 3)
	})
}

func TestASchemaNeverReadsAFileOrAURL(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		// Both hold a sound schema, so reading either would make the call succeed.
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			fmt.Fprint(w, "{}")
		}))
		defer server.Close()
		file := filepath.ToSlash(filepath.Join(t.TempDir(), "schema.json"))
		q.ok(os.WriteFile(file, []byte("{}"), 0o600))
		for _, address := range []string{server.URL + "/schema.json", "file://" + file, file} {
			for _, form := range []string{`{"$ref": %q}`, `{"$dynamicRef": %q}`, `{"$schema": %q}`, `{"items": {"$ref": %q}}`} {
				fails(t, q.SetSchema(q.ctx, "task", fmt.Appendf(nil, form, address)), queue.ErrInvalid, "only to its own parts")
			}
		}
		equal(t, "requests", requests.Load(), 0)
		q.expectNothingStored()
	})
}
