package child

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// An Actor is the test's own binary in a child process, where [Main] has it play a part.
type Actor struct {
	*Process
	stdin io.Closer
	heard *remarks
}

// Play starts an actor, under the wrapper command if there is one. Anything on its stderr fails the test.
func Play(t *testing.T, name string, part any, wrapper ...string) *Actor {
	t.Helper()
	args := append(slices.Clone(wrapper), expect.Must(os.Executable()))
	cmd := exec.Command(args[0], args[1:]...)
	a := &Actor{stdin: expect.Must(cmd.StdinPipe()), heard: &remarks{news: make(chan struct{}, 1)}}
	cmd.Env = append(os.Environ(), partVariable+"="+string(Encode(part)))
	cmd.Stdout = a.heard
	isGroup := len(wrapper) > 0 && startGroup(cmd)
	a.Process = Start(t, name, cmd)
	a.isGroup = isGroup
	t.Cleanup(func() {
		if a.Stderr() != "" {
			t.Errorf("%s has written to its stderr", name)
		}
	})
	return a
}

// Remarks returns what the actor has said so far. Once it has exited, that is all.
func (a *Actor) Remarks() []Remark {
	a.heard.mu.Lock()
	defer a.heard.mu.Unlock()
	return slices.Clip(a.heard.all)
}

// Said returns the actor's remarks of one kind, so far.
func (a *Actor) Said(kind Kind) []Remark { return Only(kind, a.Remarks()) }

// Await returns the actor's nth remark of one kind.
func (a *Actor) Await(kind Kind, n int) Remark {
	a.T.Helper()
	return a.AwaitMatch(string(kind), n, func(r Remark) bool { return r.Kind == kind })
}

// AwaitMatch returns the nth remark that matches, the moment that it is made.
func (a *Actor) AwaitMatch(what string, n int, matches func(Remark) bool) Remark {
	a.T.Helper()
	timeout := time.After(expect.HangAfter)
	var read, found int
	for {
		exited := a.HasExited()
		all := a.Remarks()
		for _, r := range all[read:] {
			if matches(r) {
				found++
			}
			if found == n {
				return r
			}
		}
		read = len(all)
		if !exited {
			select {
			case <-a.heard.news:
				continue
			case <-a.exited:
				continue
			case <-timeout:
			}
		}
		a.T.Fatalf("%s said %q %d times of %d, and has exited: %t. Its last remarks: %s", a.Name, what, found, n, exited, Encode(all[max(0, read-5):]))
	}
}

// Finish ends the context of the actor's part, and expects it to succeed.
func (a *Actor) Finish() {
	a.T.Helper()
	_ = a.stdin.Close() // It is closed already if the actor has exited.
	a.AwaitSuccess()
}

// remarks decodes an actor's stdout.
type remarks struct {
	mu      sync.Mutex
	all     []Remark
	partial []byte
	news    chan struct{}
}

func (h *remarks) Write(text []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.partial = append(h.partial, text...)
	for {
		line, rest, whole := bytes.Cut(h.partial, []byte("\n"))
		if !whole {
			break
		}
		h.all = append(h.all, Decode[Remark](Remark{Data: line}))
		h.partial = rest
	}
	select {
	case h.news <- struct{}{}:
	default:
	}
	return len(text), nil
}
