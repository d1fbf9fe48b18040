package wire_test

import (
	"net/http"
	"strings"
	"testing"
)

// eachSize calls try with a body as it is, and padded until it is checked as it arrives.
func eachSize(body string, try func(string)) {
	try(body)
	try(strings.Repeat(" ", 1<<20) + body)
}

func TestARefusalSpeaksOfJSONAndNotOfGo(t *testing.T) {
	s := newStranger(t, realQueue(t))
	job := func(fields string) string { return `{"jobs":[{"task":"greet",` + fields + `}]}` }
	for body, want := range map[string]string{
		`[]`:                        "the request must be an object",
		`{"jobs":{}}`:               `\"/jobs\" must be an array`,
		`{"jobs":[7]}`:              `\"/jobs/0\" must be an object`,
		`{"jobs":[`:                 "not valid JSON: it ends too early",
		`{"jobs":[],}`:              "not valid JSON: invalid character ','",
		job(`"queue":7`):            `\"/jobs/0/queue\" must be a string`,
		job(`"priority":1.5`):       `\"/jobs/0/priority\" must be a whole number`,
		job(`"max_attempts":"3"`):   `\"/jobs/0/max_attempts\" must be a whole number`,
		job(`"max_attempts":0`):     "max attempts is 0",
		job(`"run_at":"tomorrow"`):  `\"/jobs/0/run_at\" must be a time like`,
		job(`"delay_seconds":"5s"`): `\"/jobs/0/delay_seconds\" must be a number of seconds`,
		job(`"headers":{"a":1}`):    `\"/jobs/0/headers/a\" must be a string`,
		job(`"backoff":5`):          `\"/jobs/0/backoff\" must be an object`,
		job(`"colour":"red"`):       `know the field \"/jobs/0/colour\"`,
		job(`"payload":` + strings.Repeat("[", 20_000)): "the limit is 200 levels",
	} {
		eachSize(body, func(body string) { s.call("enqueue", body).fails(http.StatusBadRequest, "invalid", want) })
	}
	s.call("stats", "").has(`{"seq":0}`)
}

func TestANameIsNeverMendedInSilence(t *testing.T) {
	s := newStranger(t, realQueue(t))
	for _, fields := range []string{`"unique":"\ud800"`, `"key":"a\uDC00"`, "\"queue\":\"caf\xe9\"", `"headers":{"\ud800":""}`, `"headers":{"text":"\ud800"}`} {
		enqueue := `{"jobs":[{"task":"greet",` + fields + `}]}`
		eachSize(enqueue, func(body string) { s.call("enqueue", body).fails(http.StatusBadRequest, "invalid", "not valid UTF-8") })
		s.call("batch", `{"calls":[{"call":"enqueue","request":`+enqueue+`}]}`).mentions("not valid UTF-8")
	}
	s.call("stats", "").has(`{"seq":0}`)
	s.call("enqueue", `{"jobs":[{"task":"greet","key":"\ud83d\ude00\ufffd"}]}`).has(`{"ids":[1]}`)
	s.call("get", `{"id":1}`).has(`{"key":"😀\ufffd"}`)
}

func TestAWorkersTextIsNeverRefused(t *testing.T) {
	s := newStranger(t, realQueue(t))
	s.call("enqueue", oneJob).has(`{"ids":[1]}`)
	s.exchange(1, `"free":1`).has(`{"claims":[{"claim":3}]}`)
	text := `"\udc80` + "\xff" + strings.Repeat("x", 17<<20) + `"`
	s.exchange(2, `"notes":[{"claim":3,"number":1,"note":"log","text":"\udc80"}],"reports":[{"claim":3,"outcome":"failed","error":`+text+`}]`).has(`{}`)
	s.call("get", `{"id":1}`).has(`{"state":"retrying"}`).mentions("bytes cut")
}

func TestABatchOfTooManyCallsIsRefused(t *testing.T) {
	s := newStranger(t, realQueue(t))
	s.call("batch", `{"calls":[`+strings.Repeat(`{},`, 1<<16)+`{}]}`).fails(http.StatusBadRequest, "invalid", "65536 calls")
}
