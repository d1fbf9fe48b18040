//go:build linux

package faults_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

const namespaceVariable = "REWINDQ_TEST_NAMESPACE"

// onSmallDisk gives a test a folder on a disk of its own. It runs the test again in
// a process with private mounts, so that the disk goes with it, however it ends.
func onSmallDisk(t *testing.T, test func(folder string)) {
	if os.Getenv(namespaceVariable) != "" {
		folder := t.TempDir()
		expect.OK(t, syscall.Mount("small", folder, "tmpfs", 0, "size=32m"))
		t.Cleanup(func() { expect.OK(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
		test(folder)
		return
	}
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), namespaceVariable+"=private"), t.Output(), t.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Skip("only root can mount a disk: ", err)
	}
	expect.OK(t, cmd.Wait())
}
