package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/shell"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

type rerunOutcome struct {
	ID     int64           `json:"id"`
	Task   string          `json:"task"`
	OK     bool            `json:"ok"`
	Result json.RawMessage `json:"result"`
	Error  string          `json:"error,omitzero"`
}

func rerunCommand(a *app) *cobra.Command {
	var execs []string
	var options []worker.RerunOption
	cmd := &cobra.Command{
		Use:   "rerun ID --exec [TASK=]COMMAND",
		Short: "Run a recorded job here, without touching the queue",
		Long: `Run COMMAND on a job's payload as work would, with REWINDQ_RERUN=1 also set.
Its stderr is shown as it comes, and then its result. The exit status is 1 if it fails.

Nothing is written to the queue, but whatever the command does is real.`,
		Example: `  rewindq rerun 12 --exec 'sh -x ./send.sh'
  rewindq rerun 12 --exec 'send_email=DEBUG=1 ./send.py' --attempt 1`,
		Args: needs("id"),
		RunE: a.onJob(func(ctx context.Context, id int64) error {
			if len(execs) == 0 {
				return usageErrorf("say what to run, like --exec ./send.py")
			}
			return a.open(ctx, func(ctx context.Context, q *queue.Queue) error {
				return a.rerun(ctx, q, id, execs, options)
			}, queue.ReadOnly(), queue.WithLogger(slog.New(logHandler{app: a, level: slog.LevelInfo, rerun: true})))
		}),
	}
	cmd.Flags().StringArrayVar(&execs, "exec", nil, "run this `[TASK=]COMMAND`; of several, the one for the job's task")
	parsedFlag(cmd.Flags(), "attempt", "run it as attempt `N` (default its latest)", parse.AtLeast(1), asOption(&options, worker.AsAttempt))
	return cmd
}

func (a *app) rerun(ctx context.Context, q *queue.Queue, id int64, execs []string, options []worker.RerunOption) error {
	job, err := q.Get(ctx, id)
	if err != nil {
		return err
	}
	command, err := commandFor(job, execs)
	if err != nil {
		return err
	}
	runner := shell.NewRunner()
	defer runner.Close()
	w := worker.New(q)
	worker.Handle(w, queue.NewTask[json.RawMessage](job.Task), runner.Handler(command))

	outcome := rerunOutcome{ID: id, Task: job.Task}
	failure := w.Rerun(ctx, id, append(options, worker.ResultTo(&outcome.Result))...)
	switch {
	case errors.Is(failure, queue.ErrInvalid):
		return failure
	case failure == nil:
		outcome.OK = true
		return a.print(outcome, func() { a.printRerun(outcome) })
	case ctx.Err() != nil:
		return ctx.Err()
	}
	outcome.Error = failure.Error()
	// The rest of the error is the end of stderr, which has just been shown.
	return errors.Join(a.print(outcome, func() {}), fmt.Errorf("the rerun failed: %s", words.FirstLine(outcome.Error)))
}

func (a *app) printRerun(outcome rerunOutcome) {
	a.out.Line(display.Textf("The rerun of job %d ", outcome.ID), stateSpan(queue.Succeeded), display.Text(". The queue is unchanged."))
	var fields display.Fields
	fields.Add("result", display.Plain, readableJSON(outcome.Result))
	a.out.Fields(fields)
}

// The shell would take another task's TASK=COMMAND for an assignment, and report success.
var namesTask = regexp.MustCompile(`^[^\s=]+=`)

// commandFor picks the value of --exec that names the job's task, or else one that names none.
func commandFor(job queue.Job, execs []string) (string, error) {
	prefix := job.Task + "="
	at := slices.IndexFunc(execs, func(exec string) bool { return strings.HasPrefix(exec, prefix) })
	if at < 0 && (len(execs) > 1 || namesTask.MatchString(execs[0])) {
		return "", usageErrorf("no --exec is for %q, the task of job %d; write it as %s", job.Task, job.ID, shellWord(prefix+"COMMAND"))
	}
	command := strings.TrimPrefix(execs[max(at, 0)], prefix)
	if strings.TrimSpace(command) == "" {
		return "", usageErrorf("--exec: the command is empty")
	}
	return command, nil
}
