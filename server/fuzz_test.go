package server_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/server"
)

func wireCalls() [][2]string {
	const job = `{"task":"t","payload":{"a":[1]},"key":"k","unique":"u","after":[1],"headers":{"h":"v"},"delay_seconds":1.5,"priority":-2}`
	const worker = `"worker":{"id":"w","name":"n","tasks":["t"],"queues":[]},"turn":2`
	return [][2]string{
		{"enqueue", `{"request_id":"r","jobs":[` + job + `,{"task":"t","after_entries":[0],"backoff":{"base_seconds":1,"limit_seconds":2}}]}`},
		{"batch", `{"calls":[{"call":"cancel","request":{"id":1}},{"call":"retry","request":{"id":1}}]}`},
		{"exchange", `{` + worker + `,"free":2,"holding":[4],"notes":[{"claim":4,"number":1,"note":"step","text":"s","value":1}]}`},
		{"exchange", `{` + worker + `,"reports":[{"claim":4,"outcome":"failed","error":"e","wait_seconds":9000000000}],"leaving":true}`},
		{"exchange", `{` + worker + `,"stopping":[4],"notes":[{"claim":4,"number":2,"note":"progress","done":1,"total":2}]}`},
		{"bulk", `{"cancel":false,"state":"queued","jobs":[{"id":2,"delay_seconds":3}]}`},
		{"set_limit", `{"queue":"default","concurrency":1,"rate":2,"per_seconds":3,"per_key":true}`},
		{"set_schedule", `{"name":"s","cron":"* * * * *","zone":"UTC","job":{"task":"t"}}`},
		{"set_schema", `{"task":"t","schema":{"type":"object","properties":{"a":{"$ref":"#"}}}}`},
		{"set_retention", `{"older_than_seconds":1,"dead":true}`},
		{"prune", `{"older_than_seconds":0,"dry_run":true}`},
		{"list", `{"ids":[2,1],"search":"a","newest":true,"limit":1,"from":9223372036854775807,"at":{"seq":2}}`},
		{"events", `{"from":1,"kinds":["claimed"],"job":1,"kept":true}`},
		{"activity", `{"from":"2027-01-02T03:00:00Z","step_seconds":60,"steps":3}`},
		{"stats", `{"at":{"time":"0001-01-02T03:00:00Z"}}`},
		{"get", `{"id":-1,"at":{"seq":-1}}`},
	}
}

// A fuzzer seldom spells a long number.
func TestEveryNumberOfACallMayBeExtreme(t *testing.T) {
	t.Parallel()
	numbers := regexp.MustCompile(`[:\[](-?[\d.]+)[,}\]]`)
	for _, call := range wireCalls() {
		for _, at := range numbers.FindAllStringSubmatchIndex(call[1], -1) {
			for _, extreme := range []string{"0", "-1", "4294967296", "9223372036", "9223372036854775807", "-9223372036854775808"} {
				body := call[1][:at[2]] + extreme + call[1][at[3]:]
				t.Run(call[0], func(t *testing.T) { expectSoundAnswer(t, http.MethodPost, "/v1/"+call[0], body) })
			}
		}
	}
}

func FuzzWireCalls(f *testing.F) {
	for _, seed := range wireCalls() {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, name, body string) {
		expectSoundAnswer(t, http.MethodPost, "/v1/"+url.PathEscape(name), body)
	})
}

func FuzzPlainRoutes(f *testing.F) {
	f.Add(true, "jobs", `[{"task":"t","payload":"\ud800","run_at":"2027-01-02T03:00:00Z","max_attempts":2},{"task":"t","after_entries":[0]}]`)
	f.Add(true, "jobs", `{"task":"t","idempotent":"i","timeout_seconds":1e-9}`)
	for _, target := range []string{"jobs/1/cancel", "jobs/2/retry", "queues/a%2Fb/pause"} {
		f.Add(true, target, "")
	}
	for _, target := range []string{
		"jobs?state=queued&limit=1&from=2&newest&search=a&parent=1&at=2", "jobs/1?wait=0.001", "jobs/1/history", "jobs/2/explain",
		"stats?at=9999-01-02T03:00:00Z", "errors?since=1000-01-02T03:00:00%2B01:00",
	} {
		f.Add(false, target, "")
	}
	f.Fuzz(func(t *testing.T, post bool, target, body string) {
		expectSoundAnswer(t, map[bool]string{true: http.MethodPost, false: http.MethodGet}[post], "/v1/"+target, body)
	})
}

var goWords = regexp.MustCompile(`Go (value|struct|type)|unmarshal|jsontext|strconv\.|projection\.|backend\.|eventlog\.`)

// expectSoundAnswer makes one request of a new queue, in which claim 4 runs job 1 and job 2 is due.
// The queue is verified afterwards.
func expectSoundAnswer(t *testing.T, method, target, body string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		t.Skip("HTTP cannot carry it")
	}
	t.Log(method, target, body)
	q := queuetest.New(t)
	api := server.API(q.Queue)
	for _, call := range [][2]string{
		{"/v1/jobs", `[{"task":"t"},{"task":"t"}]`},
		{"/v1/exchange", `{"worker":{"id":"w","name":"n","tasks":["t"]},"turn":1,"free":1}`},
	} {
		api.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, call[0], strings.NewReader(call[1])))
	}
	if strings.Contains(target+body, "wait") {
		defer time.AfterFunc(100*time.Millisecond, cancel).Stop()
	}
	before, reply := allocated(), httptest.NewRecorder()
	api.ServeHTTP(reply, request)
	if used := allocated() - before; used > 64<<20+1000*uint64(len(body)) {
		t.Errorf("it took %d bytes of memory", used)
	}
	if reply.Code/100 == 3 || ctx.Err() != nil { // The path was not clean, or the call waited.
		return
	}
	answer := reply.Body.String()
	if reply.Code >= 500 || !json.Valid([]byte(answer)) || goWords.MatchString(answer) && !goWords.MatchString(target+body) && reply.Code >= 400 {
		t.Errorf("the answer is %d %s", reply.Code, answer)
	}
	if reply.Code >= 400 {
		expectOnlyTheFirstFourEvents(t, q.Queue, answer)
	}
}

func expectOnlyTheFirstFourEvents(t *testing.T, q *queue.Queue, answer string) {
	if stats, err := q.Stats(t.Context()); err != nil || stats.Seq != 4 {
		t.Errorf("after the refusal %s the log ends at event %d (%v)", answer, stats.Seq, err)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
