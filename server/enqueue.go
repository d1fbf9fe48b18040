package server

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

// oneOrMany describes a T, or an array of them.
type oneOrMany[T any] []T

var enqueueParameters = []parameter{idempotencyParameter}

func enqueueRoute() route {
	return route{
		method: http.MethodPost, path: "/v1/jobs",
		name: "enqueue_jobs", summary: "Enqueue a job, or an array of jobs: all or none",
		parameters: enqueueParameters, maxBody: maxJobsBytes, creates: true,
		body: reflect.TypeFor[oneOrMany[rules.NewJob]](), reply: reflect.TypeFor[oneOrMany[queue.Job]](),
		serve: (*api).enqueue,
	}
}

// enqueue ignores the content type, because curl's default names a form.
func (a *api) enqueue(w http.ResponseWriter, r *http.Request) error {
	args, err := readArguments(r, enqueueParameters)
	if err != nil {
		return err
	}
	asked, many, err := decodeJobs(r)
	if err != nil {
		return err
	}
	requests := make([]queue.Request, len(asked))
	for i := range asked {
		key := args.idempotencyKey
		if many && key != "" {
			key = fmt.Sprintf("%s/%d", key, i)
		}
		asked[i].Idempotent = cmp.Or(asked[i].Idempotent, key)
		requests[i] = requestFor(&asked[i])
	}
	jobs, err := a.queue.EnqueueMany(r.Context(), requests)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if slices.ContainsFunc(jobs, func(job queue.Job) bool { return !job.Duplicate }) {
		status = http.StatusCreated
	}
	if many {
		wire.WriteJSON(w, status, jobs)
	} else {
		w.Header().Set("Location", fmt.Sprint("jobs/", jobs[0].ID)) // Relative, to hold under any prefix.
		wire.WriteJSON(w, status, jobs[0])
	}
	return nil
}

// posted is the body of a request: a job, or an array of them.
type posted struct {
	jobs []rules.NewJob
	many bool
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (p *posted) UnmarshalJSONFrom(body *jsontext.Decoder) error {
	p.many = body.PeekKind() == '['
	if p.many {
		return json.UnmarshalDecode(body, &p.jobs)
	}
	p.jobs = make([]rules.NewJob, 1)
	return json.UnmarshalDecode(body, &p.jobs[0])
}

func decodeJobs(r *http.Request) (jobs []rules.NewJob, many bool, err error) {
	var body posted
	err = new(wire.Decoder).Decode(r.Body, r.ContentLength, &body)
	if err == nil && body.jobs == nil {
		err = errs.Invalid("the request is empty")
	}
	if err != nil {
		return nil, false, fmt.Errorf(`%w; send a job like {"task": "greet", "payload": {}}, or an array of them`, err)
	}
	return body.jobs, body.many, nil
}

func requestFor(asked *rules.NewJob) queue.Request {
	asAsked := func(job *rules.NewJob) error {
		*job = *asked
		return nil
	}
	if asked.Payload == nil { // It would be encoded as null.
		asked.Payload = []byte("{}")
	}
	return queue.Request{Task: asked.Task, Payload: asked.Payload, Options: []queue.Option{asAsked}}
}
