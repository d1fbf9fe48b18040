//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

func TestStdoutIsTheResult(t *testing.T) {
	for command, want := range map[string]string{
		`true`:                             ``,
		`echo '{"a": [1.0, "<b>"]}'`:       `{"a":[1.0,"<b>"]}`,
		`echo 42`:                          `42`,
		`printf 'two\nlines\n\n'`:          `"two\nlines\n"`,
		`cat`:                              `"$(echo never run)"`,
		"echo a # a comment\necho b":       `"a\nb"`,
		`echo out; echo not the result>&2`: `"out"`,

		`echo $REWINDQ_JOB_ID $REWINDQ_TASK $REWINDQ_ATTEMPT ${REWINDQ_RERUN-unset} $#`: `"1 script 1 unset 0"`,
	} {
		t.Setenv("REWINDQ_RERUN", "1")
		t.Setenv("REWINDQ_JOB_ID", "99")
		job := runJob(t, command, `"$(echo never run)"`)
		if job.State != queue.Succeeded || string(job.Result) != want {
			t.Errorf("%s: %s with result %s and error %q; want result %s", command, job.State, job.Result, job.LastError, want)
		}
	}
}

func TestOutputThatCannotBeStoredFailsTheAttempt(t *testing.T) {
	t.Parallel()
	const tooLarge = "the limit is 512 KiB"
	for command, want := range map[string]string{
		`yes | head -c 20000000`:                           tooLarge,
		`echo "[$(seq -s , 100000)]"`:                      tooLarge,
		`head -c 524287 /dev/zero | tr '\0' x`:             tooLarge, // with its quotes
		`head -c 100000 /dev/zero`:                         tooLarge, // once escaped
		`printf %0300d 0 | tr 0 [; printf %0300d 0|tr 0 ]`: "the limit is 200 levels",
		`printf 'caf\351'`:                                 "not valid UTF-8",
		`printf '"\377"'`:                                  "not valid UTF-8",
	} {
		job := runJob(t, command, `{}`)
		if job.State != queue.Retrying || job.Result != nil || !strings.Contains(job.LastError, want) {
			t.Errorf("%s: %s with %d bytes of result and error %q; want %q", command, job.State, len(job.Result), job.LastError, want)
		}
	}
}

func TestIndentationDoesNotCountTowardsTheLimit(t *testing.T) {
	t.Parallel()
	if job := runJob(t, `printf '[%1000000s]' 1`, `{}`); string(job.Result) != "[1]" {
		t.Errorf("the job is %s with error %q", job.State, job.LastError)
	}
}

func TestLargestPayloadArrivesWholeOrMayBeIgnored(t *testing.T) {
	t.Parallel()
	payload := `"` + strings.Repeat("x", limits.MaxValueBytes-2) + `"`
	expect.Equal(t, "what cat gave back", string(runJob(t, "cat", payload).Result), payload)
	if job := runJob(t, "true", payload); job.State != queue.Succeeded {
		t.Errorf("a command that ignores stdin is %s: %s", job.State, job.LastError)
	}
}

func TestExitDecidesTheOutcome(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		command string
		state   queue.State
		error   string
	}{
		{`exit 3`, queue.Retrying, `^exit status 3$`},
		{`echo bad address >&2; exit 65`, queue.Dead, `^exit status 65: bad address$`},
		{`no-such-program`, queue.Retrying, `^exit status 127: .*no-such-program.*not found$`},
		{`if`, queue.Retrying, `^exit status 2: .*(?i:syntax error)`},
		{`kill -9 $$`, queue.Retrying, `^ended by signal 9 \(killed\)$`},
		{`kill $$`, queue.Retrying, `^ended by signal 15 \(terminated\)$`},
		{`printf '%0999d\n' 1 2 3 4 5 >&2; exit 1`, queue.Retrying, `^exit status 1: 0+5\n\[… 3000 bytes cut …\] 0+4\n0+5$`},
		{`printf 'Traceback:\r\n  line 3\r\n KeyError\r\n\n' >&2; exit 1`, queue.Retrying, `^exit status 1: KeyError\nTraceback:\r?\n`},
	} {
		if job := runJob(t, c.command, `{}`); job.State != c.state || !regexp.MustCompile(c.error).MatchString(job.LastError) {
			t.Errorf("%s: %s with error %q; want %s with %s", c.command, job.State, job.LastError, c.state, c.error)
		}
	}
}

func TestTiesAreNeverInherited(t *testing.T) {
	for _, name := range []string{keyVariable, tickVariable, headersVariable, parentsVariable} {
		t.Setenv(name, "the worker's own")
	}
	job := runJob(t, `echo ${REWINDQ_KEY-no} ${REWINDQ_TICK-no} ${REWINDQ_HEADERS-no} ${REWINDQ_PARENTS-no}`, `{}`)
	expect.Equal(t, "what the command saw", string(job.Result), `"no no no no"`)
}

func TestAScheduledJobGetsItsTick(t *testing.T) {
	job := &worker.Job[json.RawMessage]{Tick: time.Date(2027, 3, 4, 6, 0, 0, 0, time.UTC)}
	if got := jobEnvironment(nil, job); !slices.Contains(got, "REWINDQ_TICK=2027-03-04T06:00:00Z") {
		t.Errorf("the environment is %q", got)
	}
}

func TestRerunIsMarked(t *testing.T) {
	t.Parallel()
	if err := newRunner(t).Handler(`[ "$REWINDQ_RERUN" = 1 ]`)(t.Context(), &worker.Job[json.RawMessage]{IsRerun: true}); err != nil {
		t.Error(err)
	}
}

func TestCommandInheritsOnlyItsStandardFiles(t *testing.T) {
	t.Parallel()
	job := runJob(t, `for fd in 3 4 5 6 7 8 9; do (: <&$fd) 2>/dev/null && echo $fd; done; true`, `{}`)
	if job.State != queue.Succeeded || job.Result != nil {
		t.Errorf("the job is %s, and had these files open: %s", job.State, job.Result)
	}
}

func TestBackgroundChildOfASuccessHoldsNothingUpAndLivesOn(t *testing.T) {
	t.Parallel()
	pids := newPidFile(t)
	job := runJob(t, pids.sleeper("")+" & "+pids.untilListed()+"; printf %0200000d 0", `{}`)
	child := pids.await(t, 1)[0]
	if len(living(t, child)) == 0 {
		t.Fatal("the child is gone")
	}
	defer func() { _ = syscall.Kill(child, syscall.SIGKILL) }()
	expect.Equal(t, "the bytes of the result", len(job.Result), 200_000+len(`""`))
}

func TestStderrIsLoggedWhileTheCommandRuns(t *testing.T) {
	t.Parallel()
	q := queuetest.New(t, queue.WithLogger(slog.New(slog.DiscardHandler)))
	w := worker.New(q.Queue, worker.Grace(0), worker.StopTimeout(2*KillDelay))
	worker.Handle(w, task, newRunner(t).Handler("echo halfway there >&2; sleep 60"))
	job, err := task.Enqueue(t.Context(), q.Queue, json.RawMessage(`{}`))
	expect.OK(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- w.Run(ctx) }()
	eventually(t, "the line is in the history", func() bool {
		history, _ := q.History(t.Context(), job.ID)
		text, _ := json.Marshal(history)
		return strings.Contains(string(text), "halfway there")
	})
	stop()
	expect.OK(t, <-done)
	job, err = q.Get(t.Context(), job.ID)
	if err != nil || job.State != queue.Queued || job.Attempts != 0 {
		t.Errorf("after the shutdown the job is %s with %d attempts (%v); want it released", job.State, job.Attempts, err)
	}
}

func TestStderrIsSplitIntoBoundedLines(t *testing.T) {
	var lines []string
	w := &stderrWriter{logLine: func(line string) { lines = append(lines, line) }}
	long := strings.Repeat("x", maxLineBytes)
	for _, piece := range []string{"on", "e\r\n\ntwo\n", long, long, "\nunended"} {
		_, _ = w.Write([]byte(piece))
	}
	w.flush()
	expect.Equal(t, "the log", lines, []string{"one", "", "two", long + "[… 2048 bytes cut …]", "unended"})
}
