package server_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A sample is the body of a request, such as "POST /v1/get".
type sample struct{ request, body string }

// samplesOfTheManual are the bodies that its transcripts send.
func samplesOfTheManual(t *testing.T) (samples []sample) {
	for _, name := range []string{"protocol.md", "http.md"} {
		data, err := os.ReadFile("../docs/" + name)
		expect.OK(t, err)
		page := strings.ReplaceAll(string(data), `"wait_seconds":4`, `"wait_seconds":0.001`)
		if me := regexp.MustCompile(`me='(.*)'`).FindStringSubmatch(page); me != nil {
			page = strings.ReplaceAll(page, `'$me'`, me[1])
		}
		found := regexp.MustCompile(`(?m)^\$ (?:call|api) (\w+) .*?'([{\[][^']*)'`).FindAllStringSubmatch(page, -1)
		if len(found) == 0 {
			t.Fatalf("%s shows no request", name)
		}
		for _, match := range found {
			samples = append(samples, sample{"POST /v1/" + match[1], match[2]})
		}
	}
	return samples
}

// furtherSamples hold the objects that the tour and the manual do not.
var furtherSamples = []sample{
	{"POST /v1/jobs", `{"task":"t",` + backoff + `}`},
	{"POST /v1/enqueue", `{"jobs":[{"task":"t",` + backoff + `}]}`},
	{"POST /v1/set_schedule", `{"name":"s","cron":"@daily","zone":"UTC","job":{"task":"t",` + backoff + `}}`},
	{"POST /v1/set_limit", `{"queue":"mail","concurrency":2,"per_key":true}`},
	{"POST /v1/exchange", `{` + introduction + `,"turn":1,"notes":[{"claim":3,"number":1,"note":"progress","done":1,"total":2}]}`},
	{"POST /v1/get", `{"id":1,"at":{"seq":1}}`},
	{"POST /v1/list", `{"at":{"time":"2100-01-01T00:00:00Z"}}`},
	{"POST /v1/settings", `{"at":{"seq":1}}`},
}

const backoff = `"backoff":{"base_seconds":1,"limit_seconds":60}`

// objects yields each object in a JSON value, with the names of the fields that lead to it.
func objects(value any, path string) iter.Seq2[string, map[string]any] {
	return func(yield func(string, map[string]any) bool) {
		descend := func(inner any, path string) {
			for path, object := range objects(inner, path) {
				yield(path, object)
			}
		}
		switch value := value.(type) {
		case []any:
			for _, entry := range value {
				descend(entry, path)
			}
		case map[string]any:
			yield(path, value)
			for _, name := range slices.Sorted(maps.Keys(value)) {
				descend(value[name], path+"."+name)
			}
		}
	}
}

// A shape is what the OpenAPI file says about the objects in a value.
type shape struct {
	Ref        string `json:"$ref"`
	OneOf      []*shape
	Items      *shape
	Properties map[string]*shape
}

type shapes struct {
	Components struct{ Schemas map[string]*shape }
	Paths      map[string]map[string]struct {
		RequestBody *struct {
			Required bool
			Content  map[string]struct{ Schema *shape }
		}
	}
}

// addObjects adds the path of each described object in s, as [objects] names it.
func (file shapes) addObjects(paths map[string]bool, s *shape, path string) {
	if s == nil {
		return
	}
	for _, inner := range append(s.OneOf, s.Items, file.Components.Schemas[strings.TrimPrefix(s.Ref, "#/components/schemas/")]) {
		file.addObjects(paths, inner, path)
	}
	for name, inner := range s.Properties {
		paths[path] = true
		file.addObjects(paths, inner, path+"."+name)
	}
}

// refusal matches the answer to an incomplete request, also within a batch. A missing id or name reads as one that nothing has.
var refusal = regexp.MustCompile(`"code":"invalid"|job 0 not found|schedule \\"\\" not found`)

func (s *rig) refuses(request, body string) (refused bool, answer string) {
	answer = s.ask(request, body).body
	return refusal.MatchString(answer), answer
}

func TestTheFileRequiresAFieldExactlyIfTheServerDoes(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	d := s.description()
	s.ask("POST /v1/jobs", `{"task":"t"}`).is(201)
	sent := 0
	ids := regexp.MustCompile(`("id"|"request_id"):"[\w-]+"`)
	compare := func(request, what string, value any) (refused bool) {
		text, err := json.Marshal(value)
		expect.OK(t, err)
		sent++ // Each has a worker and a request id of its own, so that none is taken for a repeat.
		body := ids.ReplaceAllString(string(text), fmt.Sprintf(`${1}:"n%d"`, sent))
		refused, answer := s.refuses(request, body)
		if misfit := d.misfit(request, "requestBody", body); refused != (misfit != nil) {
			t.Errorf("%s, %s: the server says %s and the file says %v", request, what, answer, misfit)
		}
		return refused
	}

	file := decode[shapes](s.ask("GET /v1/openapi.json", ""))
	described := map[string]bool{}
	for path, methods := range file.Paths {
		if body := methods["post"].RequestBody; body != nil {
			file.addObjects(described, body.Content["application/json"].Schema, "POST "+path)
			if refused, answer := s.refuses("POST "+path, ""); refused != body.Required {
				t.Errorf("POST %s: without a body the server says %s, and the file has required: %t", path, answer, body.Required)
			}
		}
	}

	samples := append(samplesOfTheManual(t), furtherSamples...)
	for _, stop := range tour {
		if stop.body != "" {
			samples = append(samples, sample{stop.request, stop.body})
		}
	}
	untried := maps.Clone(described)
	for _, sample := range samples {
		var value any
		expect.OK(t, json.Unmarshal([]byte(sample.body), &value))
		if compare(sample.request, "whole", value) {
			t.Errorf("%s is refused: %s", sample.request, sample.body)
		}
		for path, object := range objects(value, sample.request) {
			if !described[path] { // a payload, say
				continue
			}
			delete(untried, path)
			whole := maps.Clone(object)
			for _, keepOut := range []bool{false, true} { // Each field alone, then as many together as can go.
				for _, name := range slices.Sorted(maps.Keys(whole)) {
					delete(object, name)
					if refused := compare(sample.request, "without "+path+"."+name, value); refused || !keepOut {
						object[name] = whole[name]
					}
				}
			}
			maps.Copy(object, whole)
		}
	}
	if len(untried) > 0 {
		t.Errorf("add a sample that holds each of these: %q", slices.Sorted(maps.Keys(untried)))
	}
}
