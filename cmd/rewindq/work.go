package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/shell"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A workRun is one run of the work command.
type workRun struct {
	*app
	execs       []string
	queues      []string
	options     []worker.Option
	concurrency int
	grace       time.Duration
	once, drain bool

	attempts *attemptLog
}

func workCommand(a *app) *cobra.Command {
	s := &workRun{app: a, concurrency: worker.DefaultConcurrency, grace: worker.DefaultGrace, attempts: newAttemptLog(a)}
	cmd := &cobra.Command{
		Use:   "work --exec TASK=COMMAND...",
		Short: "Run jobs as shell commands",
		Long: `Run each job of TASK as COMMAND in the shell, with the payload on stdin and
REWINDQ_JOB_ID, REWINDQ_TASK and REWINDQ_ATTEMPT set. A job that has them also
gets REWINDQ_KEY, REWINDQ_TICK (the time that a schedule enqueued it for),
REWINDQ_HEADERS (a JSON object) and REWINDQ_PARENTS (the path of a file with a
JSON line for each parent: id, task and result).

  exit 0     the job succeeds, with stdout as its result (UTF-8, up to 512 KiB)
  exit 65    the job is dead at once
  any other  the attempt fails, with the end of stderr as its error

An interrupt stops new jobs and gives running ones the grace to finish. A second
ends the grace. A job that is cut short is queued again and keeps its attempt.`,
		Example: `  rewindq work --exec 'send_email=./send.py' --exec 'resize=jq -r .file | xargs ./resize'
  rewindq work --exec 'report=./report.sh' --queue bulk --concurrency 2 --drain`,
		Args: cobra.MatchAll(needs(), notBoth("once", "drain")),
		RunE: a.action(s.run),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.execs, "exec", nil, "handle a task, as `TASK=COMMAND`; repeat it for more")
	parsedFlag(flags, "concurrency", fmt.Sprintf("run at most `N` jobs at once (default %d)", s.concurrency),
		parse.Between(1, worker.MaxConcurrency), into(&s.concurrency))
	parsedFlag(flags, "queue", "take jobs from this `QUEUE`; repeat it for more (default all)", parse.Name("queue name"),
		func(name string) { s.queues = append(s.queues, name) })
	parsedFlag(flags, "name", "the worker's `NAME` in histories (default host:pid)", parse.Name("worker name"), asOption(&s.options, worker.Name))
	parsedFlag(flags, "grace", fmt.Sprintf("give jobs `DURATION` to finish at a stop (default %s)", s.grace), parse.Duration, into(&s.grace))
	flags.BoolVar(&s.once, "once", false, "run at most one job, then exit")
	flags.BoolVar(&s.drain, "drain", false, "exit when no job is due")
	return cmd
}

// shellCommands reads the values of --exec as pairs of a task and its command.
func shellCommands(execs []string) ([]parse.Pair, error) {
	if len(execs) == 0 {
		return nil, usageErrorf("say what to run, like --exec 'send_email=./send.py'")
	}
	commands, err := parse.Pairs(execs, "TASK=COMMAND")
	for _, command := range commands {
		if strings.TrimSpace(command.Value) == "" {
			err = fmt.Errorf("the command of task %q is empty", command.Name)
		}
		err = cmp.Or(err, queue.Request{Task: command.Name}.Check())
	}
	if err != nil {
		return nil, usageErrorf("--exec: %w", err)
	}
	return commands, nil
}

func (s *workRun) run(ctx context.Context, _ []string) error {
	commands, err := shellCommands(s.execs)
	if err != nil {
		return err
	}
	graceEnded, endGrace := context.WithCancel(context.Background())
	defer endGrace()
	s.onSecondInterrupt = endGrace
	return s.open(ctx, func(ctx context.Context, q *queue.Queue) error {
		runner := shell.NewRunner()
		defer runner.Close()
		w := worker.New(q, append(s.options, worker.Concurrency(s.concurrency), worker.Queues(s.queues...), worker.Grace(s.grace),
			worker.StopTimeout(shell.KillDelay+time.Second), worker.Use(s.attempts.countRunning), worker.OnOutcome(s.attempts.finished))...)
		tasks := make([]string, len(commands))
		for i, command := range commands {
			tasks[i] = command.Name
			worker.Handle(w, queue.NewTask[json.RawMessage](command.Name), runner.Handler(command.Value))
		}
		defer context.AfterFunc(graceEnded, func() {
			w.EndGrace()
			s.attempts.note("Ending the grace: running jobs are stopped and queued again")
		})()
		return s.serve(ctx, w, runner, tasks)
	})
}

func (s *workRun) serve(interrupted context.Context, w *worker.Worker, runner *shell.Runner, tasks []string) error {
	// The runner must know of a shutdown before the worker begins it.
	ctx, stop := context.WithCancel(context.WithoutCancel(interrupted))
	defer stop()
	defer context.AfterFunc(interrupted, func() {
		runner.Stopping()
		stop()
		if running := s.attempts.running.Load(); running > 0 {
			s.attempts.note("Stopping: waiting up to %s for %s; interrupt again to stop now",
				words.Duration(s.grace), words.Count(running, "job"))
		}
	})()

	run := w.Run
	slots := s.concurrency
	if s.drain {
		run = w.Drain
	} else if s.once {
		slots = 1
		run = func(ctx context.Context) error {
			_, err := w.RunOnce(ctx)
			return err
		}
	}
	s.attempts.note("Started on %s: %s from %s, %d at a time",
		s.db(), strings.Join(tasks, ", "), cmp.Or(strings.Join(s.queues, ", "), "all queues"), slots)
	if err := untilInterrupted(run(ctx)); err != nil {
		return err
	}
	s.attempts.note("Stopped: %s", s.attempts.summary())
	return nil
}
