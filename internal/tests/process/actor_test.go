//go:build linux

package process_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// An actor is a child process that plays a [part].
type actor struct {
	*process
	role    role
	stdin   io.Closer
	mayWarn bool

	read    int64 // bytes of its stdout
	remarks map[remarkKind][]remark
}

// launch starts an actor, which fails the test if it meets an error or logs a warning.
func (s *site) launch(p part) *actor {
	s.t.Helper()
	p.Name, p.Path, p.Scratch = s.newName(string(p.Role)), cmp.Or(p.Path, s.path), s.scratch
	cmd := exec.Command(noError(os.Executable())(s.t))
	cmd.Env = append(os.Environ(), fmt.Sprintf("%s=%s", partVariable, noError(json.Marshal(p))(s.t)))
	a := &actor{role: p.Role, stdin: noError(cmd.StdinPipe())(s.t), remarks: map[remarkKind][]remark{}}
	a.process = startProcess(s.t, p.Name, s.scratch, cmd)
	s.t.Cleanup(func() {
		if complaints := a.complaints(); complaints != "" {
			s.t.Errorf("%s failed: %s", a.name, complaints)
		}
		if warnings := a.said(warned); len(warnings) > 0 && !a.mayWarn {
			s.t.Errorf("%s warned: %s", a.name, warnings[0].Text)
		}
	})
	return a
}

// start returns once the actor has the queue open. The first to do so is the owner.
func (s *site) start(p part) *actor {
	s.t.Helper()
	a := s.launch(p)
	a.await(opened, 1)
	return a
}

// said returns the actor's remarks of one kind, so far.
func (a *actor) said(kind remarkKind) []remark {
	file := noError(os.Open(a.stdout))(a.t)
	defer file.Close()
	noError(file.Seek(a.read, io.SeekStart))(a.t)
	for line := range strings.Lines(string(noError(io.ReadAll(file))(a.t))) {
		if strings.HasSuffix(line, "\n") {
			r := decode[remark](a.t, line)
			a.remarks[r.Kind] = append(a.remarks[r.Kind], r)
			a.read += int64(len(line))
		}
	}
	return a.remarks[kind]
}

// await returns the actor's nth remark of one kind.
func (a *actor) await(kind remarkKind, n int) remark {
	a.t.Helper()
	eventually(a.t, fmt.Sprintf("%s says %q %d times", a.name, kind, n), func() bool {
		return a.hasExited() || len(a.said(kind)) >= n
	})
	remarks := a.said(kind)
	if len(remarks) < n {
		a.t.Fatalf("%s ended after saying %q %d times of %d", a.name, kind, len(remarks), n)
	}
	return remarks[n-1]
}

func (a *actor) openGate() {
	a.t.Helper()
	a.signal(gateSignal)
}

// finish has the actor close the queue and exit.
func (a *actor) finish() {
	a.t.Helper()
	_ = a.stdin.Close() // It is closed already if the actor has exited.
	a.awaitSuccess()
}
