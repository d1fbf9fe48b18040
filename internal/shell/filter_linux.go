package shell

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// observe judges a process by the pipes that it reads.
func (p processInfo) observe(foreground bool) observation {
	if stdin, isPipe := peekInput(procPath(p.pid, "fd/0")); isPipe && foreground {
		return p.observeFilter(stdin)
	}
	descriptors, _ := os.ReadDir(procPath(p.pid, "fd"))
	for _, descriptor := range descriptors {
		input, isPipe := peekInput(procPath(p.pid, "fd/"+descriptor.Name()))
		if isPipe && (input.unread > 0 || p.isRunnable()) {
			return observation{activity: busyBackground}
		}
	}
	return observation{activity: idle}
}

// observeFilter looks at the process after its input: one that is asleep after its
// input was empty has dealt with all of it.
func (p processInfo) observeFilter(stdin inputState) (seen observation) {
	if stdin.ended {
		seen.inputLeft = stdin.unread
	}
	hasWork := stdin.ended || stdin.unread > 0
	switch {
	case p.isRunnable() || hasWork && p.isSubshell():
		seen.activity = activeFilter
	case hasWork:
		seen.activity = sleepingFilter
	}
	return seen
}

type inputState struct {
	unread int
	ended  bool // no process can write to it
}

// peekInput looks at a descriptor in /proc, if that is the reading end of a pipe. It reads nothing.
func peekInput(path string) (state inputState, isPipe bool) {
	const readable = 0o400 // The link's mode shows how the file was opened.
	if link, err := os.Lstat(path); err != nil || link.Mode()&readable == 0 {
		return inputState{}, false
	}
	if file, err := os.Stat(path); err != nil || file.Mode()&fs.ModeNamedPipe == 0 {
		return inputState{}, false
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err != nil {
		return inputState{}, false
	}
	defer unix.Close(fd)
	state.ended = hasNoWriter(fd)
	state.unread, _ = unix.IoctlGetInt(fd, unreadBytesRequest)
	return state, true
}

// isSubshell reports whether the process has run no program of its own since its fork.
func (p processInfo) isSubshell() bool {
	const forkedWithoutExec = 0x40 // PF_FORKNOEXEC
	stat, err := readStat(procPath(p.pid, "stat"))
	return err == nil && stat.number(statFlags)&forkedWithoutExec != 0
}

// isRunnable reports whether a thread of the process is running, or waiting for a CPU or a disk.
func (p processInfo) isRunnable() bool {
	threads, _ := filepath.Glob(procPath(p.pid, "task/*/stat"))
	for _, thread := range threads {
		if stat, err := readStat(thread); err == nil && (stat[statState] == "R" || stat[statState] == "D") {
			return true
		}
	}
	return false
}
