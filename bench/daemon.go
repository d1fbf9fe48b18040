package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// homePath is a daemon's name for its folder, whose parents its user may be unable to enter.
const homePath = "/proc/self/fd/3"

// A daemon is a peer's server. It lives for one trial, so it takes no CPU from the others.
type daemon struct {
	home       *os.File
	user       *syscall.Credential // nil unless the benchmark runs as root
	port       string
	stopSignal syscall.Signal
	stop       func() error
}

// findProgram looks on the PATH, and then for the last match of pattern.
func findProgram(name, pattern, debianPackage string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	if paths, _ := filepath.Glob(pattern); len(paths) > 0 {
		return paths[len(paths)-1], nil
	}
	return "", fmt.Errorf("%s is not installed: run `apt install %s`, or leave its peer out of -systems", name, debianPackage)
}

func newDaemon(dir string, stopSignal syscall.Signal) (d *daemon, err error) {
	d = &daemon{stopSignal: stopSignal, stop: func() error { return nil }}
	d.port, err = freePort()
	if err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		d.user, err = handToNobody(dir)
		if err != nil {
			return nil, err
		}
	}
	d.home, err = os.Open(dir)
	return d, err
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func handToNobody(dir string) (*syscall.Credential, error) {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}

// command is out of reach of Ctrl-C, so that its clients can stop first. It ends if the benchmark is killed.
func (d *daemon) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.ExtraFiles = "/", []*os.File{d.home}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: d.user, Setpgid: true, Pdeathsig: d.stopSignal}
	return cmd
}

// start returns once ping succeeds.
func (d *daemon) start(ctx context.Context, cmd *exec.Cmd, ping func(context.Context) error) error {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		return err
	}
	var failure error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := cmd.Wait(); err != nil {
			failure = fmt.Errorf("%s: %w\n%s", cmd.Path, err, &output)
		}
	}()
	d.stop = func() error {
		_ = cmd.Process.Signal(d.stopSignal) // If it has ended already, failure says why.
		<-ended
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for err := ping(ctx); err != nil; err = ping(ctx) {
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-ended:
		case <-ctx.Done():
		}
		return fmt.Errorf("%s does not answer: %w", cmd.Path, err)
	}
	return nil
}

func (d *daemon) close() error { return errors.Join(d.stop(), d.home.Close()) }

// expectSettings asks a server for each of the settings that make it durable.
func expectSettings(want map[string]string, ask func(name string) (string, error)) error {
	for name, value := range want {
		got, err := ask(name)
		if err != nil {
			return err
		}
		if got != value {
			return fmt.Errorf("the server runs with %s=%s, not %s", name, got, value)
		}
	}
	return nil
}
