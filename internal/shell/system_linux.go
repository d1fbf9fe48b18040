package shell

import (
	"os"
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
