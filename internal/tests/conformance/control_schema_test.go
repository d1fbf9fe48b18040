package conformance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

var emailSchema = []byte(`{"type": "object", "required": ["to"], "properties": {"to": {"type": "string", "format": "email"}}}`)

func TestASchemaRefusesAPayloadAndNamesItsField(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", "older than the schema")
		q.OK(q.SetSchema(q.Ctx, "task", emailSchema))
		q.Restart()
		good := email{To: "a@example.com"}
		expect.Fails(t, expect.ErrorOf(q.Enqueue(q.Ctx, "task", map[string]int{"to": 1})), queue.ErrInvalid, `"task"`, "/to", "string")
		expect.Fails(t, expect.ErrorOf(q.Enqueue(q.Ctx, "task", struct{}{})), queue.ErrInvalid, "missing", "'to'")
		expect.Fails(t, expect.ErrorOf(queue.NewTask[email]("task").EnqueueMany(q.Ctx, q.Queue, []email{good, {To: "nobody"}})), queue.ErrInvalid, "entry 2 of 2", "/to")
		expect.Fails(t, q.SetSchedule(q.Ctx, queue.Schedule{Name: "s", Cron: "@daily", Job: withPayload(struct{}{})}), queue.ErrInvalid, "'to'")
		expect.Equal(t, "events", q.MustStats().Seq, 2)

		q.MustEnqueue("task", good)
		q.OK(q.SetSchema(q.Ctx, "task", nil))
		q.MustEnqueue("task", 1)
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
		q.OK(os.WriteFile(file, []byte("{}"), 0o600))
		for _, address := range []string{server.URL + "/schema.json", "file://" + file, file} {
			for _, form := range []string{`{"$ref": %q}`, `{"$dynamicRef": %q}`, `{"$schema": %q}`, `{"items": {"$ref": %q}}`} {
				expect.Fails(t, q.SetSchema(q.Ctx, "task", fmt.Appendf(nil, form, address)), queue.ErrInvalid, "only to its own parts")
			}
		}
		expect.Equal(t, "requests", requests.Load(), 0)
		q.expectNothingStored()
	})
}
