//go:build !linux

package child

import (
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// Now is the same in every process.
func Now() time.Duration { return time.Duration(time.Now().UnixNano()) }

func dieWithParent(*exec.Cmd) {}

func startGroup(*exec.Cmd) bool { return false }

func signalGroup(int, syscall.Signal) error { return errors.ErrUnsupported }
