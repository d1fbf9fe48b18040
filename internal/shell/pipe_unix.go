//go:build unix

package shell

import (
	"io"
	"time"

	"golang.org/x/sys/unix"
)

// finish copies what is in the pipe now, and closes it. Its end may never come,
// because a background child can hold it open.
func (p *outputPipe) finish() {
	defer p.outlet.Close()
	_ = p.outlet.SetReadDeadline(time.Unix(1, 0))
	<-p.copied
	if unread, _ := unix.IoctlGetInt(int(p.outlet.Fd()), unreadBytesRequest); unread > 0 {
		_ = p.outlet.SetReadDeadline(time.Time{})
		_, _ = io.CopyN(p.to, p.outlet, int64(unread))
	}
}
