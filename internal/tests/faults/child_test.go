//go:build linux

package faults_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A child plays a part. It is killed when its test ends, at the latest.
type child struct {
	t      *testing.T
	cmd    *exec.Cmd
	silent chan struct{} // closed once all its remarks have been heard
	mu     sync.Mutex
	heard  []remark
	counts map[remarkKind]int
	begun  map[activity]int
	news   chan struct{}
}

// start runs the part, under the wrapper command if there is one.
func start(t *testing.T, p part, wrapper ...string) *child {
	t.Helper()
	encoded, err := json.Marshal(p)
	check(t, err)
	args := slices.Concat(wrapper, os.Args[:1])
	c := &child{
		t: t, cmd: exec.Command(args[0], args[1:]...),
		silent: make(chan struct{}), news: make(chan struct{}, 1), counts: map[remarkKind]int{}, begun: map[activity]int{},
	}
	c.cmd.Env, c.cmd.Stderr = append(os.Environ(), partVariable+"="+string(encoded)), t.Output()
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(t, errorOf(c.cmd.StdinPipe()))
	stdout, err := c.cmd.StdoutPipe()
	check(t, err)
	check(t, c.cmd.Start())
	go c.listen(json.NewDecoder(stdout))
	t.Cleanup(func() { c.kill() })
	return c
}

func (c *child) listen(remarks *json.Decoder) {
	defer close(c.silent)
	for {
		var r remark
		if remarks.Decode(&r) != nil {
			return
		}
		c.mu.Lock()
		c.heard = append(c.heard, r)
		c.counts[r.Kind]++
		if r.Kind == began {
			c.begun[r.Activity]++
		}
		c.mu.Unlock()
		select {
		case c.news <- struct{}{}:
		default:
		}
	}
}

// until returns as soon as what the child has said is enough.
func (c *child) until(what string, enough func() bool) {
	c.t.Helper()
	for timeout := time.After(patience); ; {
		c.mu.Lock()
		done := enough()
		c.mu.Unlock()
		if done {
			return
		}
		select {
		case <-c.news:
		case <-c.silent:
			c.t.Fatalf("the child ended before %s", what)
		case <-timeout:
			errs := only(refused, c.kill())
			c.t.Fatalf("still waiting for %s; the child's last errors: %v", what, errs[max(0, len(errs)-3):])
		}
	}
}

func (c *child) awaitBeginning(a activity, skips int) {
	c.t.Helper()
	c.until(string(a), func() bool { return c.begun[a] > skips })
}

func (c *child) count(kind remarkKind) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[kind]
}

// await returns once the child has made n remarks of a kind, in all.
func (c *child) await(n int, kind remarkKind) {
	c.t.Helper()
	c.until(fmt.Sprint(n, " ", kind), func() bool { return c.counts[kind] >= n })
}

// signal reaches the wrapper too.
func (c *child) signal(signal syscall.Signal) {
	if c.cmd.ProcessState == nil {
		_ = syscall.Kill(-c.cmd.Process.Pid, signal) // It may have ended already.
	}
}

// kill returns all that the child has said.
func (c *child) kill() []remark {
	c.signal(syscall.SIGKILL)
	<-c.silent
	_ = c.cmd.Wait() // It was killed.
	return c.heard
}

func only(kind remarkKind, remarks []remark) []remark {
	return slices.DeleteFunc(slices.Clone(remarks), func(r remark) bool { return r.Kind != kind })
}

func expectNoErrors(t *testing.T, remarks []remark) {
	t.Helper()
	if errs := only(refused, remarks); len(errs) > 0 {
		t.Errorf("%d calls failed, the first with: %s", len(errs), errs[0].Text)
	}
}
