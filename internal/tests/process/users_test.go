//go:build linux

package process_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// The zero user is whoever runs the tests.
type user struct{ ids *syscall.Credential }

const nobody = 65534

// unprivileged returns a user who must obey permissions, and can reach the site's folders.
func (s *site) unprivileged() user {
	s.t.Helper()
	if os.Geteuid() != 0 {
		return user{}
	}
	expect.OK(s.t, os.Chmod(filepath.Dir(s.folder), 0o755))
	expect.OK(s.t, os.Chown(s.scratch, nobody, nobody))
	return user{&syscall.Credential{Uid: nobody, Gid: nobody}}
}

func (u user) runs(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: u.ids}
	return cmd
}

func TestRootLeavesOnlyFilesThatTheQueuesUserCanUse(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it takes root to act as two users")
	}
	s := newSite(t)
	service := s.unprivileged()
	expect.OK(t, os.Chown(s.folder, nobody, nobody))
	asService := func(args ...string) { s.spawn(service.runs(s.command(args...))).AwaitSuccess() }
	expectTheServicesFiles := func(n int) {
		t.Helper()
		expect.Equal(t, fmt.Sprint("the number of ", s.files()), len(s.files()), n)
		for _, name := range s.files() {
			info := expect.Must(os.Lstat(filepath.Join(s.folder, name)))
			ids := info.Sys().(*syscall.Stat_t)
			expect.Equal(t, name, fmt.Sprint(ids.Uid, ids.Gid, info.Mode().Perm()), fmt.Sprint(nobody, nobody, os.FileMode(0o660)))
		}
	}
	asService("enqueue", "timed")
	expect.OK(t, os.Chmod(s.path, 0o660))
	expect.OK(t, os.Remove(s.path+".lock")) // so that root makes every side file

	root := s.start(part{Role: runner})
	s.awaitState(1, queue.Succeeded)
	s.compact()
	asService("enqueue", "gated")
	root.Await(started, 1)
	expectTheServicesFiles(4) // the queue, its lock, its socket and the worker's lock
	s.expectOnlyLooking(service)

	root.Kill()
	asService("work", "--exec", "gated=true", "--drain")
	s.expectStory(2, lostOnce)
	expectTheServicesFiles(2)
}
