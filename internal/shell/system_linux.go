package shell

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const unreadBytesRequest = unix.TIOCINQ

// ownProgram still works when an upgrade has replaced the program's file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

func namelessFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("payload", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "payload"), nil
}

// childInfo is the start of a siginfo_t about a child, whose fields package unix hides.
type childInfo struct {
	_      [3]int32   // signal, errno, code
	_      [0]uintptr // the union that follows is aligned as a pointer
	_      [2]int32   // pid, uid
	status int32
}

func waitWithoutReaping(pid int) (code, value int32, err error) {
	var info unix.Siginfo
	err = unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil)
	return info.Code, (*childInfo)(unsafe.Pointer(&info)).status, err
}

func listGroups() (map[group][]int, error) {
	entries, err := os.ReadDir("/proc")
	members := map[group][]int{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if id, err := syscall.Getpgid(pid); err == nil {
				members[group(id)] = append(members[group(id)], pid)
			}
		}
	}
	return members, err
}

// isRunning says yes if it cannot tell.
func isRunning(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ESRCH)
	}
	// The fields follow the program's name, which may hold anything. See proc_pid_stat(5).
	const state, threads = 0, 17
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= threads {
		return true
	}
	// A process shows as a zombie as soon as its first thread has ended.
	return string(fields[state]) != "Z" || string(fields[threads]) != "1"
}
