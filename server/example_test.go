package server_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func openExampleQueue() (_ *queue.Queue, cleanup func()) {
	dir := must(os.MkdirTemp("", "rewindq"))
	q := must(queue.Open(filepath.Join(dir, "rewindq.db")))
	return q, func() {
		q.Close()
		os.RemoveAll(dir)
	}
}

func ExampleServe() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx, stop := context.WithCancel(context.Background())
	token := rand.Text()
	handler := must(server.New(q, server.Token(token)))
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener, handler) }()

	remote := must(queue.Open("http://"+listener.Addr().String(), queue.WithToken(token)))
	job := must(remote.Enqueue(ctx, "send_email", nil))
	fmt.Println("job", job.ID, "is", must(q.Get(ctx, job.ID)).State)
	remote.Close()

	stop()
	fmt.Println(<-served)
	// Output:
	// job 1 is queued
	// <nil>
}

func ExampleAPI() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	api := server.API(q) // It has no login: mount it behind your own.

	for range 2 {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/v1/jobs", strings.NewReader(`{"task":"greet"}`))
		r.Header.Set("Idempotency-Key", "order-42")
		api.ServeHTTP(w, r)
		fmt.Println(w.Code, "with", must(q.Stats(r.Context())).Total(), "job")
	}
	// Output:
	// 201 with 1 job
	// 200 with 1 job
}
