package server_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

func TestPostingAJob(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.ask("POST /v1/jobs", `{"task":"greet","queue":"mail","priority":3,"headers":{"a":"b"}}`).
		is(201, `"id":1,`, `"queue":"mail"`, `"priority":3`, `"headers":{"a":"b"}`, `"started_at":null`).has("Location", "jobs/1")
	s.ask("POST /v1/jobs", ` [{"task":"a"},{"task":"b","after_entries":[0]}]`).is(201, `[{"id":2,`, `"state":"waiting"`)
	s.ask("POST /v1/jobs", `[]`).is(200, `[]`)
	s.ask("GET /v1/jobs/3", "").is(200, `"after":[2]`)
}

func TestAMissingPayloadIsAnEmptyObjectAsInTheProtocol(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.ask("POST /v1/jobs", `{"task":"t"}`).is(201, `"payload":{}`)
	s.ask("POST /v1/jobs", `{"task":"t","payload":null}`).is(201, `"payload":null`)
}

func TestPayloadsKeepTheirBytes(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	const payload = `{"z":1.10,"a":12345678901234567890123,"z":"<é\u00e9\ud800&%20+\/>"}`
	s.ask("POST /v1/jobs", `{"task":"t","payload":`+payload+`}`).is(201, payload)
	for _, path := range []string{"/v1/jobs", "/v1/jobs/1", "/v1/jobs/1/history"} {
		s.ask("GET "+path, "").is(200, payload)
	}
}

func TestAnIdempotencyKeyMakesAPostSafeToRepeat(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	const one, many = `{"task":"t"}`, `[{"task":"t"},{"task":"t"},{"task":"t","idempotent":"own"}]`
	s.ask("POST /v1/jobs", one, "Idempotency-Key: a").is(201, `"idempotent":"a"`)
	s.ask("POST /v1/jobs", many, "Idempotency-Key: b").is(201, `"idempotent":"b/1"`, `"idempotent":"own"`)
	s.work("t", nil)
	s.unchanged()
	s.ask("POST /v1/jobs", one, "Idempotency-Key: a").is(200, `"id":1,`, `"duplicate":true`, `"state":"succeeded"`)
	s.ask("POST /v1/jobs", many, "Idempotency-Key: b").is(200, `"id":2,`, `"id":3,`, `"id":4,`)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.MustEnqueue("t", nil)
	s.work("t", nil)
	s.unchanged()
	for _, c := range []struct {
		request, body string
		status        int
		code, says    string
	}{
		{"POST /v1/jobs", ``, 400, "invalid", "send a job like"},
		{"POST /v1/jobs", `task=t`, 400, "invalid", "send a job like"},
		{"POST /v1/jobs", `{"task":"t"} {"task":"t"}`, 400, "invalid", "send a job like"},
		{"POST /v1/jobs", `{"task":"t","prioritee":1}`, 400, "invalid", "prioritee"},
		{"POST /v1/jobs", `{"task":"t","max_attempts":0}`, 400, "invalid", "max attempts is 0"},
		{"POST /v1/jobs", "{\"task\":\"\xff\"}", 400, "invalid", "UTF-8"},
		{"POST /v1/jobs", `[{"task":"t"},{}]`, 400, "invalid", "task name"},
		{"POST /v1/jobs", `{"task":"t","after":[9]}`, 400, "unknown_parent", "9"},
		{"GET /v1/jobs?stat=dead", ``, 400, "invalid", "state"},
		{"GET /v1/jobs?state=gone", ``, 400, "invalid", "succeeded"},
		{"GET /v1/jobs?task=a&task=b", ``, 400, "invalid", "only once"},
		{"GET /v1/jobs?task=", ``, 400, "invalid", "empty"},
		{"GET /v1/jobs?limit=1001", ``, 400, "invalid", "1000"},
		{"GET /v1/jobs?since=yesterday", ``, 400, "invalid", "a time like"},
		{"GET /v1/jobs?search=%zz", ``, 400, "invalid", "malformed"},
		{"GET /v1/jobs/one", ``, 400, "invalid", "whole number"},
		{"GET /v1/jobs/1?wait=1h", ``, 400, "invalid", "10m"},
		{"GET /v1/jobs/2", ``, 404, "not_found", "job 2"},
		{"GET /v1/jobs/2?wait=5", ``, 404, "not_found", "job 2"},
		{"GET /v1/jobs/1?at=0", ``, 404, "not_found", "later"},
		{"POST /v1/jobs/1/cancel", ``, 409, "finished", "job 1"},
		{"POST /v1/jobs/1/retry", ``, 409, "not_retryable", "job 1"},
		{"GET /v1/jobs/1/cancel", ``, 405, "invalid", "takes POST"},
		{"DELETE /v1/jobs", ``, 405, "invalid", "takes GET or POST"},
		{"GET /v1/nothing", ``, 404, "not_found", "openapi.json"},
		{"POST /v1/newer_call", `{}`, 400, "invalid", "upgrade"},
	} {
		s.ask(c.request, c.body).is(c.status, `{"error":{"code":"`+c.code+`"`, c.says).has("Content-Type", "application/json")
	}
}

func TestListingInPages(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	for i := range 7 {
		s.MustEnqueue([]string{"odd", "even"}[i%2], fmt.Sprint("number ", i+1))
	}
	s.work("even", nil)
	type page struct {
		Jobs []queue.Job
		Next int64
	}
	for query, want := range map[string][]int64{
		"":                            {1, 2, 3, 4, 5, 6, 7},
		"&newest":                     {7, 6, 5, 4, 3, 2, 1},
		"&task=even":                  {2, 4, 6},
		"&state=succeeded&newest":     {6, 4, 2},
		"&search=NUMBER+5":            {5},
		"&at=3":                       {1, 2, 3},
		"&queue=other":                nil,
		"&since=2200-01-01T00:00:00Z": nil,
	} {
		var got []int64
		for from := int64(0); ; {
			p := decode[page](s.ask(fmt.Sprint("GET /v1/jobs?limit=2&from=", from, query), "").is(200, `"jobs":[`))
			for _, job := range p.Jobs {
				got = append(got, job.ID)
			}
			from = p.Next
			if from == 0 || len(p.Jobs) > 2 {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q lists %v, want %v", query, got, want)
		}
	}
}

func TestLookingAfterAJob(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.MustEnqueue("t", nil, queue.MaxAttempts(1), queue.InQueue("a/b"))
	s.ask("GET /v1/jobs/1?wait=0.01", "").is(200, `"state":"queued"`)
	time.AfterFunc(20*time.Millisecond, func() { s.work("t", errors.New("no route to host")) })
	s.ask("GET /v1/jobs/1?wait=1m", "").is(200, `"state":"dead"`)
	s.ask("GET /v1/jobs/1?at=1", "").is(200, `"state":"queued"`)
	s.ask("GET /v1/jobs/1/history", "").is(200, `"kind":"claimed"`, `"state":"failed"`)
	s.ask("GET /v1/errors?task=t", "").is(200, "no route to host")
	s.ask("GET /v1/errors?task=u", "").is(200, `{"groups":[]}`)
	s.ask("GET /v1/stats", "").is(200, `"dead":1`)
	s.ask("GET /v1/stats?at=1", "").is(200, `"queued":1`)
	s.ask("POST /v1/queues/a%2Fb/pause", "").is(200)
	s.ask("POST /v1/jobs/1/retry", "").is(200, `"state":"retrying"`)
	s.ask("GET /v1/jobs/1/explain", "").is(200, "paused")
	s.ask("POST /v1/jobs/1/cancel", "").is(200, `"state":"cancelled"`)
	s.ask("POST /v1/queues/a%2Fb/resume", "").is(200)
	s.ask("GET /v1/stats", "").is(200).lacks("paused")
}

func TestAnApplicationMountsTheAPIUnderAPrefix(t *testing.T) {
	t.Parallel()
	s, mux := unserved(t), http.NewServeMux()
	mux.Handle("/jobs/", http.StripPrefix("/jobs", server.API(s.Queue)))
	s.serve(mux)
	_, err := testqueue.Open(t, s.url()+"/jobs").Enqueue(s.Ctx, "t", 1)
	expect.OK(t, err)
	s.send("GET /jobs/v1/jobs/1", "").is(200, `"payload":1`)
	s.unchanged()
	s.send("POST /jobs/v1/jobs/1/cancel", "", "Sec-Fetch-Site: same-site").is(403, "another origin")
	s.send("GET /jobs/metrics", "").is(404)
}
