//go:build linux

package faults_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

var imagesFlag = flag.String("images", "", "a file system of its own, which the tests may freeze; scripts/faults makes one")

// A device is ext4 on a loop device, whose power can be cut.
type device struct {
	t       *testing.T
	image   string // holds what was written to the device, and nothing that is only cached above it
	copy    string
	folder  string
	mounted bool
}

func newDevice(t *testing.T) *device {
	t.Helper()
	if *imagesFlag == "" {
		t.Skip("scripts/faults runs it")
	}
	d := &device{t: t, image: filepath.Join(*imagesFlag, "image"), copy: filepath.Join(t.TempDir(), "copy"), folder: t.TempDir()}
	t.Cleanup(func() {
		d.unmount()
		expect.OK(t, os.Remove(d.image))
	})
	run(t, "mkfs.ext4", "-q", "-b", "4096", "-E", "lazy_itable_init=0,lazy_journal_init=0", d.image, "96M")
	d.mount()
	return d
}

func (d *device) path() string { return filepath.Join(d.folder, "q.db") }

// mount takes a free loop device, which unmounting detaches again.
func (d *device) mount() {
	run(d.t, "mount", "-o", "loop", d.image, d.folder)
	d.mounted = true
}

func (d *device) unmount() {
	if d.mounted {
		expect.Eventually(d.t, "the device is free", func() bool { return unix.Unmount(d.folder, 0) == nil })
		d.mounted = false
	}
}

// An instant is known to lie between two times.
type instant struct{ after, before time.Duration }

// cutPower kills the child, and mounts the device as it was at one instant of the
// child's life. It freezes the file system that holds the image, which stops the
// device's writes and flushes nothing of the file system on the device.
func (d *device) cutPower(c actor) (cut instant, remarks []child.Remark) {
	const freeze, thaw = 0xC0045877, 0xC0045878 // FIFREEZE and FITHAW
	holder, err := os.Open(*imagesFlag)
	expect.OK(d.t, err)
	defer holder.Close()
	c.Signal(syscall.SIGSTOP) // Freezing takes longer than most steps do.
	time.Sleep(time.Millisecond)
	func() {
		cut.after = child.Now()
		expect.OK(d.t, unix.IoctlSetInt(int(holder.Fd()), freeze, 0))
		defer func() { expect.OK(d.t, unix.IoctlSetInt(int(holder.Fd()), thaw, 0)) }()
		cut.before = child.Now()
		c.Signal(syscall.SIGCONT)
		run(d.t, "cp", d.image, d.copy)
		run(d.t, "cmp", d.image, d.copy) // Nothing has changed while it was copied.
		c.Signal(syscall.SIGKILL)        // It has had time to acknowledge what it should not.
	}()
	remarks = c.kill()
	d.unmount()
	expect.OK(d.t, os.Remove(d.image))
	run(d.t, "cp", d.copy, d.image)
	d.mount()
	return cut, remarks
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
}
