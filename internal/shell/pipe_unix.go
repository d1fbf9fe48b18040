//go:build unix

package shell

import (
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

func (p *outputPipe) unreadBytes() (n int) {
	if raw, err := p.reader.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = unix.IoctlGetInt(int(fd), unreadBytesRequest) })
	}
	return n
}

func (o *output) hasUnread() bool { return o.stdout.unreadBytes()+o.stderr.unreadBytes() > 0 }

func (o *output) copiedBytes() int64 { return o.stdout.size.Load() + o.stderr.size.Load() }

func (o *output) hasEnded() bool { return isClosed(o.stdout.copied) && isClosed(o.stderr.copied) }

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
		if p.ended {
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
