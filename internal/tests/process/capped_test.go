//go:build linux

package process_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A budget is what the kernel lets a process use. Past it, the process dies.
type budget struct{ mebibytes, cpuSeconds int }

var (
	modest = budget{400, 10}
	// ample is for a refusal that must first hold a whole batch.
	ample = budget{2048, 60}
)

// underLimits has a shell set limits, like "ulimit -f 100", before it becomes the command.
func underLimits(limits string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", limits + ` && exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

func (s *site) capped(b budget, args ...string) *exec.Cmd {
	return underLimits(fmt.Sprintf("ulimit -d %d && ulimit -t %d", b.mebibytes<<10, b.cpuSeconds), s.command(args...))
}

// huge skips a test that needs gigabytes or minutes, unless it was asked for.
func huge(t *testing.T) {
	if os.Getenv("REWINDQ_TEST_HUGE") == "" {
		t.Skip("set REWINDQ_TEST_HUGE=1 to run it")
	}
}

// endless is start, and then unit for ever.
func endless(start, unit string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &cycle{text: strings.Repeat(unit, 1+(64<<10)/len(unit))})
}

type cycle struct {
	text string
	at   int
}

func (c *cycle) Read(p []byte) (int, error) {
	n := copy(p, c.text[c.at:])
	c.at = (c.at + n) % len(c.text)
	return n, nil
}

// A service is a running serve command.
type service struct {
	*child.Process
	URL, Token string
}

func (s *site) serve(b budget) *service {
	s.t.Helper()
	p := s.spawn(s.capped(b, "serve", "--listen", "127.0.0.1:0", "-o", "json"))
	expect.Eventually(s.t, "the server listens", func() bool { return p.HasExited() || strings.HasSuffix(p.Stdout(), "\n") })
	served := expect.JSON[service](s.t, p.Stdout())
	served.Process = p
	return &served
}

// ask returns the status and the body of the answer.
func (s *service) ask(method, path string, body io.Reader) (int, string) {
	s.T.Helper()
	request := expect.Must(http.NewRequestWithContext(s.T.Context(), method, s.URL+path, body))
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.T.Fatalf("%s: %v\n%.500s", path, err, s.Stderr())
	}
	defer response.Body.Close()
	return response.StatusCode, string(expect.Must(io.ReadAll(response.Body)))
}
