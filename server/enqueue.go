package server

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/backend"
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
	decoder, err := wire.Admit(w, r, a.budgets)
	if err != nil {
		return err
	}
	defer decoder.Release() // The reply repeats the jobs, so they are in memory until it has been sent.
	body, err := decodeJobs(decoder)
	if err != nil {
		return err
	}
	body.complete(args.idempotencyKey)
	call := &backend.Enqueue{Jobs: body.jobs}
	if err := do(r.Context(), a.queue, call); err != nil {
		return err
	}
	return writeJobs(w, call, body.many)
}

func writeJobs(w http.ResponseWriter, call *backend.Enqueue, many bool) error {
	stored, err := call.Reply.Stored(call.Jobs)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if len(call.Reply.Duplicates) < len(call.Jobs) {
		status = http.StatusCreated
	}
	if many {
		wire.WriteArray(w, status, len(call.Jobs), stored.Describe)
		return nil
	}
	var job queue.Job
	if err := stored.Describe(0, &job); err != nil {
		return err
	}
	w.Header().Set("Location", fmt.Sprint("jobs/", job.ID)) // Relative, to hold under any prefix.
	wire.WriteJSON(w, status, job)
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

// complete gives the jobs the request's idempotency key, and drops the white space of their payloads.
func (p *posted) complete(key string) {
	for i := range p.jobs {
		job := &p.jobs[i]
		if key != "" && job.Idempotent == "" {
			job.Idempotent = key
			if p.many {
				job.Idempotent = fmt.Sprintf("%s/%d", key, i)
			}
		}
		if job.Payload != nil {
			_ = (*jsontext.Value)(&job.Payload).Compact() // The decoder has found it well-formed.
		}
	}
}

func decodeJobs(decoder *wire.Decoder) (body posted, err error) {
	err = decoder.Decode(&body)
	if err == nil && body.jobs == nil {
		err = errs.Invalid("the request is empty")
	}
	if errors.Is(err, errs.ErrInvalid) {
		err = fmt.Errorf(`%w; send a job like {"task": "greet", "payload": {}}, or an array of them`, err)
	}
	return body, err
}
