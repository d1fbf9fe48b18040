// Signup is a web service that welcomes each new user by mail, and tells the user's
// customer by a webhook. Any number of copies can run on one file: see the README.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

var (
	path     = flag.String("db", "signup.db", "the queue's file")
	address  = flag.String("listen", "127.0.0.1:8080", "where to serve")
	webhooks = flag.String("webhooks", "", "the URL that takes webhooks; without one, they wait in the queue")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	token := os.Getenv("ADMIN_TOKEN")
	if token == "" {
		return errors.New("set ADMIN_TOKEN to a long random string, which guards the dashboard")
	}
	q, err := queue.Open(*path)
	if err != nil {
		return err
	}
	defer q.Close() // Only after the server and the worker have stopped.

	app := &service{q: q, webhookURL: *webhooks, send: printMail}
	if err := app.configure(ctx); err != nil {
		return err
	}
	routes, err := app.routes(token)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *address)
	if err != nil {
		return err
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())

	// If either fails, it stops the other.
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- server.Serve(ctx, listener, routes)
	}()
	err = app.worker().Run(ctx)
	stop()
	return errors.Join(err, <-served)
}

// printMail stands in for a mail provider.
func printMail(_ context.Context, m Mail) error {
	_, err := fmt.Printf("mail to %q: %q\n", m.To, m.Subject)
	return err
}
