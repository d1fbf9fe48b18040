package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

// plainRoutes are those meant for curl and for small clients.
func plainRoutes() []route {
	return []route{
		enqueueRoute(),
		plain("GET /v1/jobs", "list_jobs", "List a page of jobs", listJobs, listParameters...),
		plain("GET /v1/jobs/{id}", "get_job", "Get a job, or wait for it", getJob, idParameter, waitParameter, atParameter),
		plain("GET /v1/jobs/{id}/history", "get_history", "List a job's events", getHistory, idParameter),
		plain("GET /v1/jobs/{id}/explain", "explain_job", "Say why a job is in its state", explainJob, idParameter),
		plain("POST /v1/jobs/{id}/retry", "retry_job", "Make a dead, cancelled or retrying job due now", changeJob((*queue.Queue).Retry), idParameter),
		plain("POST /v1/jobs/{id}/cancel", "cancel_job", "Cancel a job", changeJob((*queue.Queue).Cancel), idParameter),
		plain("GET /v1/stats", "get_stats", "Count the jobs", getStats, atParameter),
		plain("GET /v1/errors", "list_errors", "Group the failed attempts", listErrors, selectionParameters...),
		plain("GET /v1/workers", "list_workers", "List the connected workers", listWorkers),
		plain("POST /v1/queues/{name}/pause", "pause_queue", "Start no more jobs of a named queue", changeQueue((*queue.Queue).Pause), nameParameter),
		plain("POST /v1/queues/{name}/resume", "resume_queue", "Undo a pause", changeQueue((*queue.Queue).Resume), nameParameter),
	}
}

type answerFunc[R any] func(context.Context, *queue.Queue, *arguments) (R, error)

// plain makes a route that takes no body.
func plain[R any](pattern, name, summary string, answer answerFunc[R], parameters ...parameter) route {
	method, path, _ := strings.Cut(pattern, " ")
	return route{
		method: method, path: path, name: name, summary: summary, parameters: parameters, reply: reflect.TypeFor[R](),
		serve: func(a *api, w http.ResponseWriter, r *http.Request) error {
			args, err := readArguments(r, parameters)
			if err != nil {
				return err
			}
			reply, err := answer(r.Context(), a.queue, args)
			if err == nil {
				wire.WriteJSON(w, http.StatusOK, reply)
			}
			return err
		},
	}
}

// listJobs reads on past stretches without a match, so only the last page can be empty.
func listJobs(ctx context.Context, q *queue.Queue, args *arguments) (backend.JobPage, error) {
	filter, at := args.filter, args.at
	filter.Limit = cmp.Or(filter.Limit, defaultPageJobs)
	for {
		call := &backend.List{Filter: filter, At: at}
		if err := do(ctx, q, call); err != nil {
			return backend.JobPage{}, err
		}
		if len(call.Reply.Jobs) > 0 || call.Reply.Next == 0 {
			return call.Reply, nil
		}
		filter.From, at = call.Reply.Next, call.Reply.At
	}
}

func getJob(ctx context.Context, q *queue.Queue, args *arguments) (queue.Job, error) {
	if args.at != nil {
		return q.At(*args.at).Get(ctx, args.id)
	}
	if args.wait > 0 {
		waiting, cancel := context.WithTimeout(ctx, args.wait)
		defer cancel()
		if job, err := q.Wait(waiting, args.id); !errors.Is(err, context.DeadlineExceeded) {
			return job, err
		}
	}
	return q.Get(ctx, args.id)
}

type jobHistory struct {
	Events []queue.Change `json:"events"`
}

func getHistory(ctx context.Context, q *queue.Queue, args *arguments) (jobHistory, error) {
	changes, err := q.History(ctx, args.id)
	return jobHistory{changes}, err
}

func explainJob(ctx context.Context, q *queue.Queue, args *arguments) (queue.Explanation, error) {
	return q.Explain(ctx, args.id)
}

// changeJob answers with the job as it is after the change.
func changeJob(change func(*queue.Queue, context.Context, int64) error) answerFunc[queue.Job] {
	return func(ctx context.Context, q *queue.Queue, args *arguments) (queue.Job, error) {
		if err := change(q, ctx, args.id); err != nil {
			return queue.Job{}, err
		}
		return q.Get(ctx, args.id)
	}
}

func getStats(ctx context.Context, q *queue.Queue, args *arguments) (queue.Stats, error) {
	if args.at != nil {
		return q.At(*args.at).Stats(ctx)
	}
	return q.Stats(ctx)
}

func listErrors(ctx context.Context, q *queue.Queue, args *arguments) (backend.ErrorList, error) {
	f := args.filter
	groups, err := q.Errors(ctx, queue.ErrorFilter{State: f.State, Task: f.Task, Queue: f.Queue, Since: f.Since})
	return backend.ErrorList{Groups: groups}, err
}

func listWorkers(ctx context.Context, q *queue.Queue, _ *arguments) (backend.WorkerList, error) {
	workers, err := q.Workers(ctx)
	return backend.WorkerList{Workers: workers}, err
}

func changeQueue(change func(*queue.Queue, context.Context, string) error) answerFunc[backend.Empty] {
	return func(ctx context.Context, q *queue.Queue, args *arguments) (backend.Empty, error) {
		return backend.Empty{}, change(q, ctx, args.filter.Queue)
	}
}
