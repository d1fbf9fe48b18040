package wire_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/wire"
)

func remoteClient(t *testing.T, address string) *wire.Client {
	server, err := url.Parse(address)
	expect.OK(t, err)
	client := wire.NewRemoteClient(server, "secret", new(atomic.Pointer[string]))
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func serving(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestARedirectIsNamedAndNotFollowed(t *testing.T) {
	elsewhere := serving(t, func(http.ResponseWriter, *http.Request) { t.Error("the token went to another server") })
	client := remoteClient(t, serving(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP))
	if err := client.Ping(t.Context()); !strings.Contains(fmt.Sprint(err), elsewhere) || errors.Is(err, wire.ErrGone) {
		t.Errorf("got %v, want a final error that names %s", err, elsewhere)
	}
}

func TestAnEndlessPageIsNotReadToItsEnd(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusNotFound} {
		client := remoteClient(t, serving(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			for range 1 << 10 {
				if _, err := w.Write(make([]byte, 64<<10)); err != nil {
					return
				}
			}
			t.Error("the client read 64 MiB")
		}))
		if err := client.Ping(t.Context()); !strings.Contains(fmt.Sprint(err), "a rewindq server") {
			t.Errorf("status %d gave %v", status, err)
		}
	}
}

func TestAProxysLimitOnBodiesIsARefusal(t *testing.T) {
	client := remoteClient(t, serving(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) }))
	expect.Fails(t, client.Do(t.Context(), enqueueOf(1)), errs.ErrInvalid)
}

// net/http repeats some requests whose reused connection breaks. Only our caller knows whether that is safe.
func TestTheTransportNeverSendsAWriteAgainByItself(t *testing.T) {
	var writes atomic.Int32
	client := remoteClient(t, serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/enqueue" {
			writes.Add(1)
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, "{}")
	}))
	expect.OK(t, client.Ping(t.Context()))
	if err := client.Do(t.Context(), enqueueOf(1)); !errors.Is(err, wire.ErrGone) || writes.Load() != 1 {
		t.Errorf("got %v after %d requests", err, writes.Load())
	}
}

func TestAHandshakeThatIsNeverAnsweredEnds(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.OK(t, err)
	defer listener.Close()
	client := remoteClient(t, "https://"+listener.Addr().String())
	go func() { _ = client.Ping(t.Context()) }()
	conn, err := listener.Accept()
	expect.OK(t, err)
	defer conn.Close()
	expect.OK(t, conn.SetDeadline(time.Now().Add(6*wire.SilenceLimit)))
	_, err = io.Copy(io.Discard, conn)
	expect.OK(t, err)
}
