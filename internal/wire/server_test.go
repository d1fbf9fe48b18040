package wire_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

const oneJob = `{"jobs":[{"task":"greet"}]}`

func TestARequestIDMakesAWriteHappenOnce(t *testing.T) {
	s := newStranger(t, realQueue(t))
	const enqueue = `{"request_id":"a","jobs":[{"task":"greet"},{"task":"greet"}]}`
	first := s.call("enqueue", enqueue).has(`{"ids":[1,2]}`)
	s.call("enqueue", enqueue).has(first.body)

	s.call("cancel", `{"request_id":"b","id":1}`).has(`{}`)
	s.call("retry", `{"request_id":"c","id":1}`).has(`{}`)
	s.call("cancel", `{"request_id":"b","id":1}`).has(`{}`)
	s.call("cancel", `{"request_id":"b","id":2}`).fails(http.StatusBadRequest, "invalid", "another request")
	s.call("stats", "").has(`{"queued":1,"retrying":1,"seq":4}`)
}

func TestEachCallOfABatchStandsAlone(t *testing.T) {
	s := newStranger(t, realQueue(t))
	s.call("batch", `{"calls":[
		{"call":"enqueue","request":{"request_id":"a","jobs":[{"task":"greet"}]}},
		{"call":"enqueue","request":{"jobs":[{"task":""}]}},
		{"call":"get","request":{"id":1}},
		{"call":"dance","request":{}},
		{"call":"enqueue","request":{"request_id":"a","jobs":[{"task":"greet"}]}},
		{"call":"cancel","request":{"id":9}},
		{"call":"cancel"},
		{"call":"cancel","request":{"id":1}}
	]}`).has(`{"results":[
		{"reply":{"ids":[1]}},
		{"error":{"code":"invalid"}},
		{"error":{"code":"invalid","message":"get cannot be part of a batch"}},
		{"error":{"code":"invalid"}},
		{"reply":{"ids":[1]}},
		{"error":{"code":"not_found"}},
		{"error":{"code":"invalid"}},
		{"reply":{},"error":null}
	]}`)
	s.call("batch", `{"calls":[]}`).has(`{"results":[]}`)
	s.call("stats", "").has(`{"cancelled":1,"seq":2}`)
}

func TestWhatIsUnknownIsRefusedNamingBothVersions(t *testing.T) {
	s := newStranger(t, realQueue(t))
	s.header.Set("Rewindq-Version", "v9.9.9")
	owners := "version " + buildinfo.Rewindq()
	s.call("enqueue", `{"jobs":[{"task":"greet","colour":"red"}]}`).fails(http.StatusBadRequest, "invalid", "/jobs/0/colour", owners, "v9.9.9")
	s.call("enqueue", `{"Jobs":[{"task":"greet"}]}`).fails(http.StatusBadRequest, "invalid", "/Jobs", owners, "v9.9.9")
	s.call("dance", "").fails(http.StatusBadRequest, "invalid", "dance", "enqueue", owners, "v9.9.9")
	for name := range calls.ByName {
		s.call(name, `{"colour":"red"}`).fails(http.StatusBadRequest, "invalid", "/colour", owners, "v9.9.9")
	}
	s.call("stats", "").has(`{"seq":0}`)
}

func TestMalformedRequestsAreRefusedAndStoreNothing(t *testing.T) {
	s := newStranger(t, realQueue(t))
	job := func(fields string) string { return `{"jobs":[{"task":"greet",` + fields + `}]}` }
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, body := range []string{
		`{`, `[]`, `"jobs"`, `jobs=1`, oneJob + oneJob, `{"jobs":{}}`, `{"jobs":[null]}`, `{"jobs":[{"task":7}]}`,
		job(`"payload":{"a":}`), job(`"payload":"` + "\xff" + `"`), job(`"payload":` + nested(201)), job(`"payload":` + nested(100_000)),
		job(`"payload":"` + strings.Repeat("x", 512<<10) + `"`), job(`"queue":"a\u0000b"`),
		job(`"priority":1.5`), job(`"priority":1e30`), job(`"max_attempts":-1`), job(`"run_at":"tomorrow"`), job(`"run_at":"9999-01-01T00:00:00Z"`),
		job(`"delay_seconds":"5"`), job(`"delay_seconds":-1`), job(`"delay_seconds":1e300`),
		`{"request_id":"` + strings.Repeat("x", 256) + `","jobs":[{"task":"greet"}]}`,
	} {
		s.call("enqueue", body).fails(http.StatusBadRequest, "invalid")
	}
	for _, body := range []string{``, `{"worker":{"id":"../w","name":"n"}}`, `{"worker":{"id":"w"}}`} {
		s.call("exchange", body).fails(http.StatusBadRequest, "invalid")
	}
	for _, rest := range []string{`"free":-1`, `"reports":[{"claim":1,"outcome":"dead"}]`, `"reports":[{"outcome":"failed","cause":"lost"}]`, `"notes":[{"note":"log"}]`} {
		s.exchange(1, rest).fails(http.StatusBadRequest, "invalid")
	}
	s.call("batch", `{"calls":7}`).fails(http.StatusBadRequest, "invalid")
	s.send(http.MethodGet, "/v1/enqueue", oneJob).fails(http.StatusBadRequest, "invalid", "POST")
	s.send(http.MethodPost, "/v2/enqueue", oneJob).fails(http.StatusBadRequest, "invalid", "/v1/")
	s.call("stats", "").has(`{"seq":0}`)
}

func TestAPayloadKeepsItsBytesApartFromWhiteSpace(t *testing.T) {
	s := newStranger(t, realQueue(t))
	const payload = `{"z":1.0,"z":12345678901234567890,"a":"<é\u00e9\ud800>"}`
	s.call("enqueue", `{"jobs":[{"task":"greet","payload":`+strings.ReplaceAll(payload, ",", " ,\n")+`}]}`).has(`{"ids":[1]}`)
	s.call("get", `{"id":1}`).mentions(payload)
	s.call("events", "").mentions(payload)
	s.exchange(1, `"free":1`).mentions(payload)
}

func TestARequestForAnotherQueueIsRefused(t *testing.T) {
	s := newStranger(t, realQueue(t))
	header := s.send(http.MethodGet, "/v1/ping", "").has(`{}`).header
	if header.Get("Rewindq-Queue") != queueID || header.Get("Rewindq-Version") != buildinfo.Rewindq() {
		t.Errorf("the headers are %v", header)
	}
	s.header.Set("Rewindq-Queue", "another")
	s.call("enqueue", oneJob).fails(http.StatusGone, "moved")
	s.header.Set("Rewindq-Queue", queueID)
	s.call("enqueue", oneJob).has(`{"ids":[1]}`)
}

func TestAWaitIsCutToFourSeconds(t *testing.T) {
	s := newStranger(t, func(_ context.Context, call backend.Call) error {
		expect.Equal(t, fmt.Sprintf("the wait of a %T", call), call.(backend.Waiter).MaxWait().Duration(), 4*time.Second)
		return nil
	})
	for _, name := range []string{"get", "events", "exchange"} {
		s.call(name, `{"wait_seconds":3600}`).has(`{}`)
	}
}
