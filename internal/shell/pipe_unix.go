//go:build unix

package shell

import (
	"errors"
	"io"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// finish does not wait for the pipe's end, because a background child can hold it open.
func (p *outputPipe) finish() {
	_ = p.reader.SetReadDeadline(time.Unix(1, 0))
	<-p.copied
	if p.ended {
		return
	}
	_ = p.reader.SetReadDeadline(time.Time{})
	_, _ = io.CopyN(p, p.reader, int64(p.unreadBytes()))
}

// withDescriptor avoids [os.File.Fd], which would make the pipe blocking and so disable its deadlines.
func (p *outputPipe) withDescriptor(f func(fd int)) {
	if raw, err := p.reader.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { f(int(fd)) })
	}
}

func (p *outputPipe) unreadBytes() (n int) {
	p.withDescriptor(func(fd int) { n, _ = unix.IoctlGetInt(fd, unreadBytesRequest) })
	return n
}

func (o *output) hasUnread() bool { return o.stdout.unreadBytes()+o.stderr.unreadBytes() > 0 }

func (o *output) copiedBytes() int64 { return o.stdout.size.Load() + o.stderr.size.Load() }

func (o *output) hasNoWriter() bool { return o.stdout.hasNoWriter() && o.stderr.hasNoWriter() }

func (p *outputPipe) hasNoWriter() (none bool) {
	p.withDescriptor(func(fd int) { none = hasNoWriter(fd) })
	return none
}

func hasNoWriter(pipe int) bool {
	request := []unix.PollFd{{Fd: int32(pipe), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(request, 0); !errors.Is(err, unix.EINTR) {
			return request[0].Revents&unix.POLLHUP != 0
		}
	}
}

func (o *output) endsWithin(limit time.Duration) bool {
	timeout := time.After(limit)
	for _, p := range []*outputPipe{o.stdout, o.stderr} {
		select {
		case <-p.copied:
		case <-timeout:
			return false
		}
	}
	return true
}

// discardScript reads its input to the end. It ignores the signals of a shutdown, which the writer may outlast.
const discardScript = `trap "" TERM INT HUP; PATH=$PATH:/bin:/usr/bin; exec cat`

// discardRest hands each pipe that a background child still holds to a process that reads it.
// That process outlives the worker, so the child's later writes neither block nor raise SIGPIPE.
func (o *output) discardRest() error {
	for _, p := range []*outputPipe{o.stdout, o.stderr} {
		if p.ended || p.hasNoWriter() {
			continue
		}
		cmd := exec.Command(shellPath, "-c", discardScript)
		cmd.Dir = "/"
		cmd.Stdin = p.reader
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err := cmd.Start(); err != nil {
			return err
		}
		go func() { _ = cmd.Wait() }()
	}
	return nil
}
