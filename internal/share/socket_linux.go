package share

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// withAlias names path by an open descriptor, which creates nothing.
func withAlias(path string, f func(name string) error) error {
	file, err := os.OpenFile(path, unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return f(fmt.Sprint("/proc/self/fd/", file.Fd()))
}

func peerPIDOf(fd uintptr) int {
	peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0
	}
	return int(peer.Pid)
}
