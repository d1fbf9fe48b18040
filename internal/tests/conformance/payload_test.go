package conformance_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func echo(_ context.Context, job *rawJob) error { return job.SetResult(job.Payload) }

func TestPayloadsAndResultsComeBackByteForByte(t *testing.T) {
	values := []string{
		`"<a href='x'>&</a>"`, "\"\u2028\u2029\"", `"\u003c\u2028\u00e9é\/"`, `"\ud800 \udfff"`, `"\u0000"`, "\"\ufffd\"",
		`123456789012345678901234567890`, `[1.10,1E+400,-0,0.1e-999,9007199254740993]`, `{"b":1,"a":2,"b":3}`,
		`null`, `false`, `0`, `""`, `[]`, `{}`, `{"":null}`,
	}
	eachMode(t, func(t *testing.T, q *rig) {
		for _, value := range values {
			expect.Equal(t, "Enqueue", string(q.MustEnqueue("echo", json.RawMessage(value)).Payload), value)
		}
		q.Drain(q.WorkerFor("echo", echo))
		q.Restart()
		jobs, events := q.MustList(queue.Filter{}), q.MustEvents(0, queue.OfKind(queue.EventEnqueued))
		for i, value := range values {
			expect.Equal(t, "List", string(jobs[i].Payload), value)
			expect.Equal(t, "Events", string(events[i].Payload), value)
			expect.Equal(t, "Get", string(q.MustGet(jobs[i].ID).Payload), value)
			expect.Equal(t, "History", string(q.MustHistory(jobs[i].ID)[0].Job.Payload), value)
			if value == "null" {
				value = "" // A null result is no result.
			}
			expect.Equal(t, "the result", string(jobs[i].Result), value)
		}
	})
}

func TestOnlyWhiteSpaceBetweenTokensIsDropped(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", json.RawMessage(" {\n\t\"a b\" : [ 1 , \" \" ]\r\n} "))
		expect.Equal(t, "the payload", string(q.MustGet(1).Payload), `{"a b":[1," "]}`)
	})
}

func TestAPayloadThatDoesNotFitItsHandlerIsKept(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue(sendEmail.Name(), json.RawMessage(`{"to":[1.50]}`), queue.MaxAttempts(1))
		w := q.NewWorker()
		worker.Handle(w, sendEmail, func(context.Context, *worker.Job[email]) error {
			t.Error("the handler ran")
			return nil
		})
		q.Drain(w)
		q.ExpectStory(1, "enqueued claimed failed:bad_payload dead:exhausted")
		expect.Equal(t, "the payload", string(q.MustGet(1).Payload), `{"to":[1.50]}`)
		expect.Contains(t, q.MustGet(1).LastError, "email.to")
	})
}
