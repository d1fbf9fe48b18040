package server_test

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A description is the OpenAPI file that a server serves.
type description struct {
	t          *testing.T
	operations map[string]operation // by a line like "GET /v1/jobs/{id}"
	compiler   *jsonschema.Compiler
}

type operation struct {
	OperationID string
	Parameters  []struct{ Name, In string }
}

func (s *rig) description() description {
	served := s.ask("GET /v1/openapi.json", "").is(200, `"openapi": "3.1.0"`)
	d := description{s.T, map[string]operation{}, jsonschema.NewCompiler()}
	for path, methods := range decode[struct {
		Paths map[string]map[string]operation
	}](served).Paths {
		for method, op := range methods {
			d.operations[strings.ToUpper(method)+" "+path] = op
		}
	}
	// The file leaves room for new fields, but here one that it lacks is a fault.
	closed := regexp.MustCompile(`"type": "object",\s+"properties"`).ReplaceAllString(served.body, `"additionalProperties": false, $0`)
	file, err := jsonschema.UnmarshalJSON(strings.NewReader(closed))
	expect.OK(s.T, err)
	d.compiler.AssertFormat()
	expect.OK(s.T, d.compiler.AddResource("openapi.json", file))
	return d
}

// validate checks a body against the schema at a place in an operation.
func (d description) validate(line, place, body string) {
	d.t.Helper()
	if err := d.misfit(line, place, body); err != nil {
		d.t.Errorf("%s, %s: %v\n%s", line, place, err, body)
	}
}

func (d description) misfit(line, place, body string) error {
	d.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	pointer := url.PathEscape(strings.ReplaceAll(path, "/", "~1")) + "/" + strings.ToLower(method) + "/" + place
	schema, err := d.compiler.Compile("openapi.json#/paths/" + pointer + "/content/application~1json/schema")
	expect.OK(d.t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	expect.OK(d.t, err)
	return schema.Validate(value)
}

const introduction = `"worker":{"id":"w","name":"w","version":"1","process":"p","tasks":["t"],"queues":[],"concurrency":1}`

// tour visits every operation, in an order in which each has something to say.
var tour = []struct {
	request, body string
	status        int
}{
	{"POST /v1/jobs", `{"task":"t","payload":[1],"max_attempts":1,"key":"k","idempotent":"i","timeout_seconds":1.5,"headers":{"a":"b"}}`, 201},
	{"POST /v1/jobs", `[{"task":"t","idempotent":"i"}]`, 200},
	{"POST /v1/exchange", `{` + introduction + `,"turn":1,"free":1}`, 200},
	{"GET /v1/workers", ``, 200},
	{"POST /v1/workers", `{}`, 200},
	{"POST /v1/exchange", `{` + introduction + `,"turn":2,"free":0,"notes":[{"claim":3,"number":1,"note":"step","text":"s","value":1}],` +
		`"reports":[{"claim":3,"outcome":"failed","error":"no"}]}`, 200},
	{"GET /v1/jobs/1", ``, 200},
	{"GET /v1/jobs/9", ``, 404},
	{"GET /v1/errors", ``, 200},
	{"POST /v1/errors", `{"task":"t"}`, 200},
	{"POST /v1/jobs/1/retry", ``, 200},
	{"POST /v1/jobs/1/cancel", ``, 200},
	{"POST /v1/retry", `{"id":1}`, 200},
	{"POST /v1/cancel", `{"id":1,"request_id":"r"}`, 200},
	{"POST /v1/bulk", `{"jobs":[{"id":1,"delay_seconds":60}]}`, 200},
	{"POST /v1/enqueue", `{"jobs":[{"task":"t","after":[1]},{"task":"t","idempotent":"i"}]}`, 200},
	{"POST /v1/batch", `{"calls":[{"call":"cancel","request":{"id":2}},{"call":"cancel","request":{"id":9}}]}`, 200},
	{"POST /v1/queues/default/resume", ``, 200},
	{"POST /v1/queues/default/pause", ``, 200},
	{"POST /v1/set_paused", `{"queue":"mail","paused":true}`, 200},
	{"POST /v1/set_limit", `{"queue":"mail","rate":5,"per_seconds":1}`, 200},
	{"POST /v1/set_schedule", `{"name":"s","cron":"@every 24h","job":{"task":"t"}}`, 200},
	{"POST /v1/set_schema", `{"task":"u","schema":{"type":"object"}}`, 200},
	{"POST /v1/set_retention", `{"older_than_seconds":86400}`, 200},
	{"POST /v1/settings", `{}`, 200},
	{"POST /v1/remove_schedule", `{"name":"s"}`, 200},
	{"GET /v1/jobs?at=4", ``, 200},
	{"GET /v1/jobs/1/history", ``, 200},
	{"GET /v1/jobs/1/explain", ``, 200},
	{"GET /v1/stats", ``, 200},
	{"POST /v1/get", `{"id":2}`, 200},
	{"POST /v1/list", `{"newest":true}`, 200},
	{"POST /v1/history", `{"id":1}`, 200},
	{"POST /v1/explain", `{"id":2}`, 200},
	{"POST /v1/stats", `{"at":{"seq":3}}`, 200},
	{"POST /v1/activity", `{"from":"2020-01-01T00:00:00Z","step_seconds":60,"steps":2}`, 200},
	{"POST /v1/measure", `{}`, 200},
	{"POST /v1/prune", `{"older_than_seconds":0}`, 200},
	{"POST /v1/events", `{"kept":true}`, 200},
	{"POST /v1/rewrite", `{}`, 200},
	{"POST /v1/verify", `{}`, 200},
	{"POST /v1/info", `{}`, 200},
	{"POST /v1/ping", ``, 200},
	{"GET /v1/ping", ``, 200},
	{"GET /v1/openapi.json", ``, 200},
}

func lineOf(request string) string {
	request, _, _ = strings.Cut(request, "?")
	return regexp.MustCompile(`/\d+`).ReplaceAllString(strings.Replace(request, "/default/", "/{name}/", 1), "/{id}")
}

func TestRealRequestsAndRepliesFitTheOpenAPIFile(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	d := s.description()
	unvisited := maps.Clone(d.operations)
	for _, stop := range tour {
		line, response := lineOf(stop.request), strconv.Itoa(stop.status)
		if stop.body != "" {
			d.validate(line, "requestBody", stop.body)
		}
		if stop.status >= 400 {
			response = "default"
		}
		d.validate(line, "responses/"+response, s.ask(stop.request, stop.body).is(stop.status).body)
		delete(unvisited, line)
	}
	if len(unvisited) > 0 {
		t.Errorf("add these to the tour: %v", slices.Sorted(maps.Keys(unvisited)))
	}
}

func TestTheServerOffersNothingThatTheOpenAPIFileLacks(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	d := s.description()
	_, calls, _ := strings.Cut(s.ask("POST /v1/unknown", "").body, "the calls are ")
	calls, _, _ = strings.Cut(calls, ")")
	for call := range strings.SplitSeq(calls, ", ") {
		if _, ok := d.operations["POST /v1/"+call]; !ok {
			t.Errorf("the call %q is not described", call)
		}
	}
	ids := map[string]bool{}
	for line, op := range d.operations {
		ids[op.OperationID] = true
		_, path, _ := strings.Cut(line, " ")
		target := strings.NewReplacer("{id}", "1", "{name}", "default").Replace(path)
		for method := range strings.SplitSeq(s.ask("PUT "+target, "").is(405).header.Get("Allow"), ", ") {
			if _, ok := d.operations[method+" "+path]; !ok {
				t.Errorf("%s %s is not described", method, path)
			}
		}
		for _, p := range op.Parameters {
			if p.In == "query" {
				s.ask(strings.Replace(line, path, target, 1)+"?"+p.Name+"=a&"+p.Name+"=b", "").is(400, p.Name+" can be given only once")
			}
		}
	}
	expect.Equal(t, "the number of ids", len(ids), len(d.operations))
}
