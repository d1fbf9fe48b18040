//go:build linux

package process_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// A flood is input that never ends, and the limit that must stop it.
type flood struct{ to, start, unit, limit string }

func (s *site) expectCommandRefuses(b budget, stdin io.Reader, limit string, args ...string) {
	s.t.Helper()
	cmd := s.capped(b, args...)
	cmd.Stdin = stdin
	p := s.spawn(cmd)
	if status := p.AwaitExit(); status < 1 || !strings.HasPrefix(p.Stderr(), "rewindq: ") {
		s.t.Errorf("%.100q exited with status %d: %.500s", args, status, p.Stderr())
	}
	expect.Contains(s.t, p.Stderr(), limit)
	s.expectFiles()
}

func TestTheCommandRefusesWhatIsPastALimit(t *testing.T) {
	s := newSite(t)
	for _, f := range []flood{
		{"enqueue t --from -", `"`, "x", "512 KiB"},
		{"enqueue t --from -", "", "[", "200 levels"},
		{"enqueue t --from -", "", "\n", "16 MiB"},
		{"enqueue t --from -", "", "y\n", "line 1"},
		{"schema t -", `{"title":"`, "x", "512 KiB"},
		{"schema t -", "", `{"not":`, "200 levels"},
	} {
		s.expectCommandRefuses(modest, endless(f.start, f.unit), f.limit, strings.Fields(f.to)...)
	}
	s.touch("sparse")
	expect.OK(t, os.Truncate(filepath.Join(s.scratch, "sparse"), 10<<30))
	s.expectCommandRefuses(modest, nil, "not UTF-8 text", "enqueue", "t", "--from", "sparse")
	s.expectCommandRefuses(modest, nil, "200 levels", "enqueue", "t", "--json", strings.Repeat("[", 100_000))
	long := strings.Repeat("x", 256)
	for _, args := range [][]string{
		{"enqueue", long}, {"enqueue", "t", "--queue", long}, {"enqueue", "t", "--key", long}, {"enqueue", "t", "--unique", long},
		{"schedule", "add", long, "@daily", "t"},
	} {
		s.expectCommandRefuses(modest, nil, "the limit is 255", args...)
	}
	parents := []string{"enqueue", "t"}
	for first := 1; first <= 100_001; first += 10_000 { // The kernel bounds one argument.
		parents = append(parents, "--after", joined(10_000, func(i int) string { return fmt.Sprint(first + i) }))
	}
	s.expectCommandRefuses(modest, nil, "the limit is 100000", parents...)
}

func TestHugeFilesAreRefused(t *testing.T) {
	huge(t)
	s := newSite(t)
	s.expectCommandRefuses(modest, endless("", "{}\n"), "1000000 jobs", "enqueue", "t", "--from", "-")
	s.expectCommandRefuses(ample, endless("[", `"`+strings.Repeat("x", 500<<10)+`",`), "256 MiB", "enqueue", "t", "--from", "-")
}

// expectRefusal reads the answer while it is still sending, as curl does.
func (s *service) expectRefusal(network, address string, f flood) {
	s.T.Helper()
	conn := expect.Must(net.Dial(network, address))
	defer conn.Close()
	expect.OK(s.T, conn.SetDeadline(time.Now().Add(expect.HangAfter)))
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: q\r\nAuthorization: Bearer %s\r\nTransfer-Encoding: chunked\r\n\r\n", f.to, s.Token)
	go func() { _, _ = io.Copy(httputil.NewChunkedWriter(conn), endless(f.start, f.unit)) }()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		s.T.Fatalf("%s %s: %v\n%.500s", f.to, f.start, err, s.Stderr())
	}
	defer response.Body.Close()
	expect.Equal(s.T, "the status", response.StatusCode, http.StatusBadRequest)
	expect.Contains(s.T, string(expect.Must(io.ReadAll(response.Body))), f.limit)
}

// expectServerRefuses floods a new server over TCP, and its socket too if that has the route.
func (s *site) expectServerRefuses(b budget, f flood) {
	s.t.Helper()
	served := s.serve(b)
	served.expectRefusal("tcp", strings.TrimPrefix(served.URL, "http://"), f)
	if f.to != "/v1/jobs" {
		served.expectRefusal("unix", s.path+".sock", f)
	}
	served.Stop()
	expect.Equal(s.t, "the number of events", s.stats().Seq, 0)
}

func TestTheServerRefusesAnEndlessBody(t *testing.T) {
	s := newSite(t)
	for _, f := range []flood{
		{"/v1/jobs", `{"task":"t","payload":"`, "x", "512 KiB"},
		{"/v1/jobs", `{"task":"t","payload":`, "[", "200 levels"},
		{"/v1/enqueue", `{"jobs":[{"task":"t","after":[`, "1,", "the limit is 100000"},
		{"/v1/enqueue", `{"jobs":[{"task":"t","headers":{`, `"a":"",`, "the limit is 32"},
		{"/v1/exchange", `{"reports":[{"result":"`, "x", "512 KiB"},
		{"/v1/batch", "", " ", "16 MiB"},
	} {
		s.expectServerRefuses(modest, f)
	}
}

func TestHugeBodiesAreRefused(t *testing.T) {
	huge(t)
	s := newSite(t)
	for _, f := range []flood{
		{"/v1/jobs", "[", "{},", "1000000 jobs"},
		{"/v1/enqueue", `{"jobs":[`, "{},", "1000000 jobs"},
		{"/v1/enqueue", `{"jobs":[`, `{"payload":"` + strings.Repeat("x", 500<<10) + `"},`, "256 MiB"},
		{"/v1/enqueue", `{"jobs":[`, `{"after":[` + strings.Repeat("1,", 99_999) + `1]},`, "256 MiB"},
		{"/v1/batch", `{"calls":[`, "{},", "1000000 entries"},
		{"/v1/exchange", `{"reports":[`, "{},", "1000000 entries"},
	} {
		s.expectServerRefuses(ample, f)
	}
}

func TestACommandsEndlessOutputTakesBoundedMemory(t *testing.T) {
	s := newSite(t)
	for task, c := range map[string]struct{ command, want string }{
		"line":   {"head -c 500000000 /dev/zero", "the limit is 512 KiB"},
		"deep":   {"head -c 1000000 /dev/zero | tr '\\0' [", "the limit is 512 KiB"},
		"stderr": {"head -c 500000000 /dev/zero >&2; exit 65", "bytes cut"},
		"lines":  {"yes | head -n 200000 >&2; exit 65", "bytes cut"},
	} {
		id := s.enqueue(queue.NewTask[ticket](task, queue.MaxAttempts(1)), 1, ticket{})
		s.spawn(s.capped(modest, "work", "--once", "--exec", task+"="+c.command)).AwaitSuccess()
		if job := s.job(id); job.State != queue.Dead || len(job.LastError) > 16<<10 || !strings.Contains(job.LastError, c.want) {
			t.Errorf("%s: the job is %s, with %d bytes: %.100s", task, job.State, len(job.LastError), job.LastError)
		}
	}
	s.verify()
}

func joined(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}
