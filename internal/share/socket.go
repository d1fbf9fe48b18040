package share

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/rewindq/rewindq/internal/files"
)

// maxSocketPath is below the limit of every system: macOS has the lowest, 103 bytes.
const maxSocketPath = 100

// A socket is a listener and the file that leads to it.
type socket struct {
	*net.UnixListener
	path string
	info fs.FileInfo
}

// listen serves at path, with the owner, group and mode of the file at model. The
// socket is made in a private folder, so nobody can connect before it has them.
func listen(path, model string) (_ *socket, err error) {
	if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.Mode().IsRegular() && info.Size() > 0) {
		return nil, fmt.Errorf("%s is in the way of the queue's socket", path)
	}
	private, err := os.MkdirTemp(filepath.Dir(path), ".rewindq-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)
	s, draft := &socket{path: path}, filepath.Join(private, "s")
	err = withShortName(private, func(dir string) (err error) {
		s.UnixListener, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: filepath.Join(dir, "s")})
		return err
	})
	if err != nil {
		return nil, err
	}
	s.SetUnlinkOnClose(false)
	s.info, err = os.Stat(draft)
	if err == nil {
		err = files.CopySocketAccess(draft, model)
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *socket) intact() bool { return files.StillAt(s.path, s.info) }

// close also removes the file, unless that is now someone else's. It accepts nil.
func (s *socket) close() {
	if s == nil {
		return
	}
	if s.intact() {
		_ = os.Remove(s.path) // The next owner replaces one that is left.
	}
	_ = s.Close()
}

func dial(ctx context.Context, path string) (conn net.Conn, err error) {
	err = withShortName(path, func(name string) error {
		for {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", name)
			if !errors.Is(err, syscall.EAGAIN) { // The owner has many connections yet to accept.
				return err
			}
			time.Sleep(5 * time.Millisecond)
		}
	})
	return conn, err
}

// withShortName calls f with a name for path that fits in a socket's address.
func withShortName(path string, f func(name string) error) error {
	if len(path) <= maxSocketPath {
		return f(path)
	}
	return withAlias(path, f)
}

func peerPID(conn net.Conn) (pid int) {
	if raw, err := conn.(*net.UnixConn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { pid = peerPIDOf(fd) }) // Without it, a message says less.
	}
	return pid
}
