package shell

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func inBash(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "job.sh")
	expect.OK(t, os.WriteFile(path, []byte(script), 0o600))
	return "cd " + filepath.Dir(path) + "; bash job.sh"
}

func TestOutputThroughAFilterIsWhole(t *testing.T) {
	t.Parallel()
	for _, redirect := range []string{
		`exec > >(tee -a log)`,
		`exec > >(tee -a log) 2>&1`,
		`exec > >(sleep 0.2; cat)`,
		`exec > >(sort | cat | tee log)`,
		`exec > >(all=$(cat); sleep 0.2; echo "$all")`,
		`exec > >(while read -r line; do sleep 0.05; echo $line; done)`,
		`exec > >(exec awk '{ system("sleep 0.05"); print }')`,
		`mkfifo fifo; (sleep 0.1; tee log) <fifo & exec >fifo`,
		`exec > >(sleep 0.2; tee log); sleep 60 & echo $! >>$pids`,
	} {
		pids := newPidFile(t)
		job := runJob(t, inBash(t, "pids="+string(pids)+"\n"+redirect+"\necho a; echo b"), `{}`)
		if string(job.Result) != `"a\nb"` {
			t.Errorf("%s: %s with result %s and error %q", redirect, job.State, job.Result, job.LastError)
		}
		for _, pid := range pids.await(t, 0) {
			send(t, pid, syscall.SIGKILL)
		}
	}
}

func TestStderrThroughAFilterIsInTheError(t *testing.T) {
	t.Parallel()
	job := runJob(t, inBash(t, `exec 2> >(sleep 0.1; cat >&2); echo no such user >&2; exit 1`), `{}`)
	expect.Equal(t, "the error", job.LastError, "exit status 1: no such user")
}

func TestBackgroundChildThatReadsAPipeIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	for _, background := range []string{"true | %s &", "echo unread | %s &", "true | setsid -f %s;"} {
		pids := newPidFile(t)
		job := runJob(t, strings.Replace(background, "%s", pids.sleeper(""), 1)+pids.untilListed(), `{}`)
		if job.State != queue.Succeeded {
			t.Errorf("%s: %s with error %q", background, job.State, job.LastError)
		}
		send(t, pids.await(t, 1)[0], syscall.SIGKILL) // This fails if the job lasted as long as the child.
	}
}
