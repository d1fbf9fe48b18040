package shell

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// reapInterval is the least time between two searches for zombies.
const reapInterval = 50 * time.Millisecond

// startReapingOrphans reaps the orphans that the kernel hands to this process, if it is
// process 1 of a container or a child subreaper.
func startReapingOrphans() {
	var isSubreaper int32
	_, _, _ = unix.Syscall(unix.SYS_PRCTL, unix.PR_GET_CHILD_SUBREAPER, uintptr(unsafe.Pointer(&isSubreaper)), 0)
	if os.Getpid() != 1 && isSubreaper == 0 {
		return
	}
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	go func() {
		for {
			for reapOrphans() != nil {
				time.Sleep(reapInterval)
			}
			<-childEnded
			time.Sleep(reapInterval)
		}
	}()
}

// reapOrphans names each child that it reaps, because a wait for any would take the shells' statuses.
func reapOrphans() error {
	var zombie unix.Siginfo
	_ = unix.Waitid(unix.P_ALL, 0, &zombie, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	if zombie.Signo == 0 {
		return nil
	}
	s, err := takeSnapshot()
	if err != nil {
		return err
	}
	for _, child := range s.byParent[ownProcPID()] {
		if !child.ended {
			continue
		}
		if pid := childPID(child); pid > 0 {
			shells.reapUnlessShell(pid)
		}
	}
	return nil
}

// childPID returns the id by which this process knows its child, or 0.
func childPID(child processInfo) int {
	if snapshotsUseOwnPIDs() {
		return child.pid
	}
	own, ids := namespacePIDs(ownProcPID()), namespacePIDs(child.pid)
	if len(own) == 0 || len(ids) < len(own) {
		return 0
	}
	pid, _ := strconv.Atoi(ids[len(own)-1])
	return pid
}

// namespacePIDs returns a process's id in each of its pid namespaces, outermost first.
func namespacePIDs(pid int) []string { return procField(procPath(pid, "status"), "NSpid") }

func (s *shellSet) reapUnlessShell(pid int) {
	s.starting.Lock()
	defer s.starting.Unlock()
	if _, isShell := s.pids.Load(pid); !isShell {
		_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
	}
}
