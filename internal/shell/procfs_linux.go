package shell

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownProcPID is this process's id in /proc, which differs from its own in a pid namespace
// that has not mounted a /proc for itself.
var ownProcPID = sync.OnceValue(func() int {
	name, _ := os.Readlink("/proc/self")
	pid, _ := strconv.Atoi(name)
	return pid
})

func snapshotsUseOwnPIDs() bool { return ownProcPID() == os.Getpid() }

// snapshotPID returns the id in /proc of a process that this one knows as pid, or 0.
func snapshotPID(pid int) int {
	if snapshotsUseOwnPIDs() {
		return pid
	}
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0
	}
	defer unix.Close(fd)
	ids := procField("/proc/self/fdinfo/"+strconv.Itoa(fd), "Pid")
	if len(ids) == 0 {
		return 0
	}
	id, _ := strconv.Atoi(ids[0])
	return max(id, 0)
}

// procField returns the words after "name:" in a file such as status.
func procField(path, name string) []string {
	text, _ := readProcFile(path)
	_, rest, _ := strings.Cut(text, "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// statFields are the fields of a stat file after the program's name. See proc_pid_stat(5).
type statFields []string

const (
	statState   = 0
	statParent  = 1
	statGroup   = 2
	statSession = 3
	statFlags   = 6
	statThreads = 17
	statStarted = 19
	statIgnored = 30
)

func readStat(path string) (statFields, error) {
	text, err := readProcFile(path)
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:]) // The name may hold any character.
	if len(fields) <= statIgnored {
		return nil, fmt.Errorf("%s has only %d fields", path, len(fields))
	}
	return fields, nil
}

func (s statFields) number(field int) uint64 {
	n, _ := strconv.ParseUint(s[field], 10, 64)
	return n
}

// readProcFile returns up to 4 KiB. It makes three system calls, where [os.ReadFile] makes ten.
func readProcFile(path string) (string, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	var buffer [4 << 10]byte
	n, err := unix.Read(fd, buffer[:])
	if err != nil {
		return "", err
	}
	if n == 0 { // The process was reaped after the open.
		return "", syscall.ESRCH
	}
	return string(buffer[:n]), nil
}
