package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/projection"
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
		body: reflect.TypeFor[oneOrMany[projection.NewJob]](), reply: reflect.TypeFor[oneOrMany[queue.Job]](),
		serve: func(a *api, w http.ResponseWriter, r *http.Request) {
			err := enqueue(a.queue, w, r)
			if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
				refuse(w, r, http.StatusRequestEntityTooLarge, tooLarge(over.Limit))
			} else if err != nil {
				wire.WriteError(w, err)
			}
		},
	}
}

// enqueue ignores the content type, because curl's default names a form.
func enqueue(q *queue.Queue, w http.ResponseWriter, r *http.Request) error {
	args, err := readArguments(r, enqueueParameters)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return fmt.Errorf("%w: read its body: %w", queue.ErrInvalid, err)
	}
	asked, many, err := decodeJobs(body)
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
	jobs, err := q.EnqueueMany(r.Context(), requests)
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

func decodeJobs(body []byte) (jobs []projection.NewJob, many bool, err error) {
	if !utf8.Valid(body) {
		return nil, false, projection.Invalid("the request is not valid UTF-8")
	}
	if many = bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")); many {
		err = json.Unmarshal(body, &jobs, wire.Strict)
	} else {
		jobs = make([]projection.NewJob, 1)
		err = json.Unmarshal(body, &jobs[0], wire.Strict)
	}
	if err != nil {
		return nil, false, projection.Invalid(`send a job like {"task": "greet", "payload": {}}, or an array of them: %.500v`, err)
	}
	return jobs, many, nil
}

func requestFor(asked *projection.NewJob) queue.Request {
	asAsked := func(job *projection.NewJob) error {
		*job = *asked
		return nil
	}
	return queue.Request{Task: asked.Task, Payload: asked.Payload, Options: []queue.Option{asAsked}}
}
