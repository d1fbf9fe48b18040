package shell

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func namelessFile() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "rewindq-payload-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// startReapingOrphans does nothing, because Windows has no zombies.
func startReapingOrphans() {}

// finish copies the pipe to its end, which comes because a command's processes all end with it.
func (p *outputPipe) finish() { <-p.copied }

func (*output) discardRest() error { return nil }
