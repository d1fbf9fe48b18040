// Package mount gives tests real mounts, on Linux and as root. Elsewhere it skips them.
package mount

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// ExFAT returns an empty folder on a file system without links, owners or modes.
func ExFAT(t *testing.T) string {
	t.Helper()
	image, folder := filepath.Join(t.TempDir(), "image"), t.TempDir()
	expect.OK(t, os.WriteFile(image, nil, 0o600))
	expect.OK(t, os.Truncate(image, 64<<20))
	runOrSkip(t, "mkfs.exfat", image)
	device := runOrSkip(t, "losetup", "--find", "--show", image)
	undo(t, "losetup", "--detach", device)
	runOrSkip(t, "mount.exfat-fuse", device, folder)
	undo(t, "umount", "--lazy", folder)
	return folder
}

// File mounts one file in a new folder, as a container may be given it, and returns its path there.
func File(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(source))
	expect.OK(t, os.WriteFile(path, nil, 0o600))
	runOrSkip(t, "mount", "--bind", source, path)
	undo(t, "umount", "--lazy", path)
	return path
}

func runOrSkip(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Skipf("cannot mount here: %s: %v: %s", program, err, output)
	}
	return strings.TrimSpace(string(output))
}

func undo(t *testing.T, program string, args ...string) {
	t.Cleanup(func() {
		if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
			t.Errorf("%s: %v: %s", program, err, output)
		}
	})
}
