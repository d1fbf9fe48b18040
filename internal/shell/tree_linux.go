package shell

import (
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// markProcess stores a new mark as the process's soft limit on file locks, which Linux has not
// enforced since 2.4. Unlike a parent, a session or an environment, a limit stays with a daemon.
// A child subreaper would collect orphans too, but could not tell whose they are.
func markProcess(pid int) mark {
	const lowest = math.MaxUint/4 + 1 // far above any limit that a person would set
	m := mark(lowest + rand.UintN(lowest))
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: unix.RLIM_INFINITY}, nil) != nil {
		return noMark
	}
	return m
}

// listProcesses includes each process that runs when it returns, or else an ancestor
// that was running when it was read.
func listProcesses() ([]processInfo, error) {
	var processes []processInfo
	seen := map[int]bool{}
	// A process that has ended since the listing may have started another first, as a daemon does.
	for someEnded := true; someEnded; {
		someEnded = false
		entries, err := os.ReadDir("/proc")
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || seen[pid] {
				continue
			}
			seen[pid] = true
			p, err := readProcess(pid)
			switch {
			case err == nil:
				processes = append(processes, p)
				someEnded = someEnded || p.ended
			case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ESRCH):
				someEnded = true
			case !errors.Is(err, fs.ErrPermission):
				return nil, err
			}
		}
	}
	return processes, nil
}

func readProcess(pid int) (processInfo, error) {
	stat, err := readStat(procPath(pid, "stat"))
	if err != nil {
		return processInfo{}, err
	}
	p := processInfo{
		pid: pid, parent: int(stat.number(statParent)), group: int(stat.number(statGroup)), session: int(stat.number(statSession)),
		started: stat.number(statStarted), ignored: stat.number(statIgnored),
		// A process shows as a zombie as soon as its first thread has ended.
		ended: stat[statState] == "X" || stat[statState] == "Z" && stat.number(statThreads) <= 1,
	}
	if p.session != 0 { // Kernel threads have no session, and every command has one.
		p.mark, err = readMark(pid)
	}
	return p, err
}

func readMark(pid int) (mark, error) {
	limits, err := readProcFile(procPath(pid, "limits"))
	_, rest, _ := strings.Cut(limits, "Max file locks")
	soft, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	value, _ := strconv.ParseUint(soft, 10, 0) // "unlimited" gives noMark.
	return mark(value), err
}

// signal never reaches a later process with the same id: the open folder stands for
// one process, and the start time shows that it is this one.
func (p processInfo) signal(s syscall.Signal) error {
	folder, err := unix.Open(procPath(p.pid, ""), unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(folder)
	stat, err := readStat(procPath(p.pid, "stat"))
	if err != nil {
		return err
	}
	if stat.number(statStarted) != p.started {
		return syscall.ESRCH
	}
	err = unix.PidfdSendSignal(folder, s, nil, 0)
	if err != nil && !errors.Is(err, syscall.ESRCH) && snapshotsUseOwnPIDs() {
		return syscall.Kill(p.pid, s) // Linux before 5.1 and some sandboxes lack that call.
	}
	return err
}
