package shell

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// escapes are the ways in which a process leaves its command's process group.
var escapes = map[string]string{
	"own group":         "timeout 60 %s &",
	"own session":       "setsid %s &",
	"orphan":            "setsid -f %s;",
	"daemon":            "env -i setsid -f %s <&- >/dev/null 2>&1;",
	"limits reset":      "setsid prlimit --locks=unlimited %s &",
	"child of a daemon": "setsid -f timeout 60 prlimit --locks=unlimited setsid %s;",
}

// escapingCommand starts a sleeper in each of those ways, and waits until all are listed.
func escapingCommand(pids pidFile, setup string) string {
	var command strings.Builder
	for _, escape := range escapes {
		fmt.Fprintf(&command, escape+"\n", pids.sleeper(setup))
	}
	return fmt.Sprintf("touch %[1]s\n%[2]s until [ $(wc -l <%[1]s) = %[3]d ]; do sleep 0.01; done\n", pids, &command, len(escapes))
}

func TestCancelEndsEveryDescendantAndNoOtherProcess(t *testing.T) {
	t.Parallel()
	r, pids, otherPids := newRunner(t), newPidFile(t), newPidFile(t)
	otherCtx, cancelOther := context.WithCancel(t.Context())
	otherDone := start(otherCtx, r, escapingCommand(otherPids, "")+"sleep 60")
	ctx, cancel := context.WithCancel(t.Context())
	done := start(ctx, r, escapingCommand(pids, "")+"sleep 60")
	started, others := pids.await(t, len(escapes)), otherPids.await(t, len(escapes))

	cancel()
	if <-done == nil {
		t.Error("the cancelled command succeeded")
	}
	requireGone(t, started)
	if alive := living(t, others...); len(alive) != len(others) {
		t.Errorf("of another job's processes %v, only %v are left", others, alive)
	}
	cancelOther()
	if <-otherDone == nil {
		t.Error("the other cancelled command succeeded")
	}
	requireGone(t, others)
}

func TestFailedAttemptLeavesNoDescendants(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"exit 1", "head -c 3000000 /dev/zero"} {
		pids := newPidFile(t)
		// A process without its mark is known only by its parent, so that parent must outlast the shell.
		command := strings.Replace(escapingCommand(pids, ""), "setsid prlimit", "timeout 60 setsid -w prlimit", 1)
		if err := <-start(t.Context(), newRunner(t), command+ending); err == nil {
			t.Errorf("%s: the attempt succeeded", ending)
		}
		requireGone(t, pids.await(t, len(escapes)))
	}
}

func TestKilledWorkerTakesEveryDescendantAlong(t *testing.T) {
	pids := newPidFile(t)
	w := startWorkerProcess(t, escapingCommand(pids, `trap "" TERM HUP`)+"sleep 60")
	w.awaitCommands(t, pids, len(escapes))
	w.kill(t)
	w.requireCommandsDieBeforeItsLockIsFree(t)
}

func TestProcessWithAReusedIDIsNotSignalled(t *testing.T) {
	t.Parallel()
	bystander := exec.Command("sleep", "60")
	expect.OK(t, bystander.Start())
	earlier, err := readProcess(bystander.Process.Pid)
	if err != nil {
		t.Error(err)
	}
	earlier.started--
	_ = earlier.signal(syscall.SIGKILL)
	send(t, bystander.Process.Pid, syscall.SIGTERM)
	if err := bystander.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("the other process ended with %v", err)
	}
}
