package shell

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Package unix lacks these.
const (
	unreadBytesRequest = 0x4004667f // FIONREAD
	byProcessID        = 1          // P_PID
	dumpedCore         = 3          // CLD_DUMPED, the last of the codes that mean an exit
	zombie             = 5          // SZOMB
)

func ownProgram() (string, error) { return os.Executable() }

func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "rewindq-payload-")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}

// childInfo is a siginfo_t.
type childInfo struct {
	_      [2]int32 // signal, errno
	code   int32
	_      [2]int32 // pid, uid
	status int32
	_      [10]uint64
}

func waitWithoutReaping(pid int) (code, value int32, err error) {
	for {
		var info childInfo
		_, _, errno := syscall.Syscall6(syscall.SYS_WAITID,
			byProcessID, uintptr(pid), uintptr(unsafe.Pointer(&info)), unix.WEXITED|unix.WNOWAIT, 0, 0)
		if errno != 0 {
			return 0, 0, errno
		}
		if info.code <= dumpedCore {
			return info.code, info.status, nil
		}
		time.Sleep(50 * time.Millisecond) // macOS also reports a child that is only stopped.
	}
}

func listGroups() (map[group][]int, error) {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	members := map[group][]int{}
	for i := range processes {
		if p := &processes[i]; p.Proc.P_stat != zombie {
			members[group(p.Eproc.Pgid)] = append(members[group(p.Eproc.Pgid)], int(p.Proc.P_pid))
		}
	}
	return members, err
}

// isRunning has nothing to add to listGroups, which leaves zombies out.
func isRunning(int) bool { return true }
