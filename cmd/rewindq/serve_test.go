//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
)

// A serverFolder is where the commands of one test run.
type serverFolder struct {
	t   *testing.T
	dir string
	env []string
}

func newServerFolder(t *testing.T, env ...string) *serverFolder {
	t.Parallel()
	return &serverFolder{t, t.TempDir(), append(env, "PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0")}
}

func (f *serverFolder) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *serverFolder) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	f.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "rewindq", args...)
	cmd.Dir, cmd.Env = f.dir, f.env
	return cmd
}

func (f *serverFolder) expect(status int, says string, args ...string) {
	f.t.Helper()
	cmd := f.command(args...)
	if said, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !strings.Contains(string(said), says) {
		f.t.Errorf("%v ended with %v and said %q, want status %d and %q", args, cmd.ProcessState, said, status, says)
	}
}

// serve returns what the server announces, and a way to stop it that returns its log.
func (f *serverFolder) serve(args ...string) (news announcement, stop func(os.Signal) string) {
	cmd, log := f.command(append(args, "serve", "--listen", "127.0.0.1:0", "-o", "json")...), &bytes.Buffer{}
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	f.check(err)
	f.check(cmd.Start())
	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	if err != nil {
		f.t.Fatalf("the server ended with %v: %s", cmd.Wait(), log)
	}
	f.check(json.Unmarshal(line, &news))
	return news, func(signal os.Signal) string {
		f.check(cmd.Process.Signal(signal))
		f.check(cmd.Wait())
		return string(line) + log.String()
	}
}

func TestServeGeneratesATokenAndALoginLink(t *testing.T) {
	f := newServerFolder(t)
	news, stop := f.serve()
	f.expect(1, "token", "--db", news.URL, "stats")
	f.env = append(f.env, "REWINDQ_TOKEN="+news.Token)
	f.expect(0, "Enqueued job 1", "--db", news.URL, "enqueue", "echo", "hello")
	f.expect(0, "1 succeeded", "--db", news.URL, "work", "--exec", "echo=cat", "--drain")

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, news.Login, nil)
	f.check(err)
	response, err := new(http.Transport).RoundTrip(request)
	f.check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusSeeOther {
		t.Errorf("the login link answers %s", response.Status)
	}
	if log := stop(os.Interrupt); !strings.HasSuffix(log, "}\nStopped\n") {
		t.Errorf("the server said %s", log)
	}
	f.expect(0, "succeeded", "show", "1")
}

func TestServeWithTLSAndTokensFromTheEnvironment(t *testing.T) {
	f := newServerFolder(t, "REWINDQ_TOKEN=secret-one", "REWINDQ_READ_TOKEN=secret-two")
	lender := httptest.NewTLSServer(nil) // It has a certificate for 127.0.0.1.
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	f.check(err)
	for name, block := range map[string]*pem.Block{
		"cert.pem": {Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}, "key.pem": {Type: "PRIVATE KEY", Bytes: key},
	} {
		f.check(os.WriteFile(filepath.Join(f.dir, name), pem.EncodeToMemory(block), 0o600))
	}
	news, stop := f.serve("--tls-cert=cert.pem", "--tls-key=key.pem")
	f.expect(1, "certificate", "--db", news.URL, "stats")
	for token, status := range map[string]int{"secret-one": http.StatusCreated, "secret-two": http.StatusForbidden, "secret-three": http.StatusUnauthorized} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, news.URL+"/v1/jobs", strings.NewReader(`{"task":"t"}`))
		f.check(err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := lender.Client().Do(request)
		f.check(err)
		response.Body.Close()
		if response.StatusCode != status {
			t.Errorf("%s got %s, want %d", token, response.Status, status)
		}
	}
	if log := stop(syscall.SIGTERM); strings.Contains(log, "secret") {
		t.Errorf("the server printed a token: %s", log)
	}
}

func TestAMistakenServeCreatesNoFile(t *testing.T) {
	f := newServerFolder(t)
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	f.check(err)
	defer busy.Close()
	f.expect(1, "already in use", "serve", "--listen", busy.Addr().String())
	f.expect(2, "an address reads like", "serve", "--listen", "nonsense")
	f.expect(2, "tls-key", "serve", "--listen", "127.0.0.1:0", "--tls-cert", "cert.pem")
	f.expect(1, "cert.pem", "serve", "--listen", "127.0.0.1:0", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	f.env = append(f.env, "REWINDQ_TOKEN=same", "REWINDQ_READ_TOKEN=same")
	f.expect(2, "the same", "serve", "--listen", "127.0.0.1:0")
	if files, err := os.ReadDir(f.dir); err != nil || len(files) > 0 {
		t.Errorf("the folder holds %v (%v)", files, err)
	}
}

func TestServeWarnsOfPlainHTTPBeyondLoopback(t *testing.T) {
	for _, c := range []struct {
		ip, certFile, url string
		warns             bool
	}{
		{"::1", "", "http://[::1]:7766", false},
		{"0.0.0.0", "", "http://localhost:7766", true},
		{"192.0.2.1", "", "http://192.0.2.1:7766", true},
		{"192.0.2.1", "cert.pem", "https://192.0.2.1:7766", false},
	} {
		var out, log bytes.Buffer
		s := service{app: &app{out: display.NewPrinter(&out, display.Screen{}), log: display.NewPrinter(&log, display.Screen{})}, certFile: c.certFile}
		err := s.announce(&net.TCPAddr{IP: net.ParseIP(c.ip), Port: 7766}, "T")
		if err != nil || !strings.Contains(out.String(), c.url+"/login?token=T\n") || strings.Contains(log.String(), "unencrypted") != c.warns {
			t.Errorf("%+v: got %v, %q and %q", c, err, &out, &log)
		}
	}
}
