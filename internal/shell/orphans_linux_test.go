package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestWorkerAsProcessOneLeavesNoZombies(t *testing.T) {
	t.Parallel()
	asProcessOne := &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	probe := exec.Command("true")
	probe.SysProcAttr = asProcessOne
	if err := probe.Run(); err != nil && os.Getenv("CI") == "" {
		t.Skipf("this user may not make a pid namespace: %v", err)
	}

	// The first attempt fails with children that must be stopped, and the second leaves some that end by themselves.
	done := filepath.Join(t.TempDir(), "done")
	w := newWorkerProcess(t, `if [ $REWINDQ_ATTEMPT = 1 ]; then sleep 60 | sleep 60 & setsid -f sleep 60; exit 1; fi
		(sleep 0.01 &); setsid -f true; touch `+done)
	w.cmd.SysProcAttr = asProcessOne
	w.start(t)
	eventually(t, "the second attempt has run", func() bool {
		_, err := os.Stat(done)
		return err == nil
	})
	eventually(t, "the guardian is the worker's only child", func() bool {
		children, _ := exec.Command("ps", "-o", "args=", "--ppid", strconv.Itoa(w.Pid())).Output()
		return strings.TrimSpace(string(children)) == guardianName
	})
}
