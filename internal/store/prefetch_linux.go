package store

import (
	"os"

	"golang.org/x/sys/unix"
)

func willNeed(file *os.File, offset, length int64) {
	const most = 128 << 10 // Linux cuts a request to the device's read-ahead, which is at least this.
	for end := offset + length; offset < end; offset += most {
		_ = unix.Fadvise(int(file.Fd()), offset, most, unix.FADV_WILLNEED) // It is only a hint.
	}
}
