package server_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

func ExampleServe() {
	q, cleanup := testqueue.ForExample()
	defer cleanup()
	ctx, stop := context.WithCancel(context.Background())
	token := rand.Text()
	handler := expect.Must(server.New(q, server.Token(token)))
	listener := expect.Must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener, handler) }()

	remote := expect.Must(queue.Open("http://"+listener.Addr().String(), queue.WithToken(token)))
	job := expect.Must(remote.Enqueue(ctx, "send_email", nil))
	fmt.Println("job", job.ID, "is", expect.Must(q.Get(ctx, job.ID)).State)
	remote.Close()

	stop()
	fmt.Println(<-served)
	// Output:
	// job 1 is queued
	// <nil>
}

func ExampleAPI() {
	q, cleanup := testqueue.ForExample()
	defer cleanup()
	api := server.API(q) // It has no login: mount it behind your own.

	for range 2 {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/v1/jobs", strings.NewReader(`{"task":"greet"}`))
		r.Header.Set("Idempotency-Key", "order-42")
		api.ServeHTTP(w, r)
		fmt.Println(w.Code, "with", expect.Must(q.Stats(r.Context())).Total(), "job")
	}
	// Output:
	// 201 with 1 job
	// 200 with 1 job
}
