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

// markProcess does nothing: macOS shows no value of a process that only descendants can inherit.
func markProcess(int) mark { return noMark }

func snapshotPID(pid int) int { return pid }

// startReapingOrphans does nothing, because orphans go to launchd.
func startReapingOrphans() {}

func listProcesses() ([]processInfo, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	processes := make([]processInfo, len(all))
	for i := range all {
		p := &all[i]
		session, _ := unix.Getsid(int(p.Proc.P_pid))
		processes[i] = processInfo{
			pid: int(p.Proc.P_pid), parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid), session: max(session, 0),
			started: startTime(p), ended: p.Proc.P_stat == zombie, ignored: uint64(p.Proc.P_sigignore),
		}
	}
	return processes, err
}

func startTime(p *unix.KinfoProc) uint64 { return uint64(p.Proc.P_starttime.Nano()) }

// signal first checks that the id still means this process.
func (p processInfo) signal(s syscall.Signal) error {
	now, err := unix.SysctlKinfoProc("kern.proc.pid", p.pid)
	if err != nil || startTime(now) != p.started {
		return syscall.ESRCH
	}
	return syscall.Kill(p.pid, s)
}

// observe cannot see a process's pipes, so any process in the foreground may be a filter.
func (processInfo) observe(foreground bool) observation {
	if foreground {
		return observation{activity: sleepingFilter}
	}
	return observation{activity: idle}
}
