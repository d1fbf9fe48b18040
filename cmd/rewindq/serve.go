package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

const defaultListen = "127.0.0.1:7766"

// A service is one run of the serve command.
type service struct {
	*app
	address           string
	certFile, keyFile string
	cluster           clusterFlags
}

func serveCommand(a *app) *cobra.Command {
	s := &service{app: a, address: defaultListen}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the queue over HTTP, with a dashboard",
		Long: `Serve the HTTP API, the dashboard, /metrics and /healthz on one port.

All but /healthz need the token in $REWINDQ_TOKEN, on loopback too. If that is not
set, a token is generated and printed with a login link. $REWINDQ_READ_TOKEN is an
optional second token, which may look and change nothing.

An interrupt lets requests finish. Remote workers and producers try again.

With --nats, several servers keep one queue, each in a file of its own, and the
queue outlives any one of them. Give all the same token, and clients all their URLs.`,
		Example: `  rewindq serve
  REWINDQ_TOKEN=$(cat token) rewindq serve --listen :7766 --tls-cert cert.pem --tls-key key.pem
  REWINDQ_TOKEN=$(cat token) rewindq serve --nats nats://n1:4222,nats://n2:4222,nats://n3:4222`,
		Args: cobra.MatchAll(needs(), bothOrNeither("tls-cert", "tls-key")),
		RunE: a.action(s.run),
	}
	flags := cmd.Flags()
	parsedFlag(flags, "listen", "listen on `HOST:PORT`; port 0 picks a free one (default "+defaultListen+")", listenAddress, into(&s.address))
	parsedFlag(flags, "tls-cert", "serve HTTPS with the certificate chain in this PEM `FILE`", parse.Text, into(&s.certFile))
	parsedFlag(flags, "tls-key", "the certificate's private key, a PEM `FILE`", parse.Text, into(&s.keyFile))
	s.cluster.addTo(flags)
	return cmd
}

func listenAddress(text string) (string, error) {
	_, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", errors.New("an address reads like 127.0.0.1:7766, or :7766 for every interface")
	}
	return text, nil
}

// run opens the queue last, so that a mistake creates no file.
func (s *service) run(ctx context.Context, _ []string) error {
	token, generated := os.Getenv("REWINDQ_TOKEN"), ""
	if err := s.cluster.check(token); err != nil {
		return err
	}
	if token == "" {
		generated = rand.Text()
	}
	options := []server.Option{server.Token(cmp.Or(token, generated)), server.ReadOnlyToken(os.Getenv("REWINDQ_READ_TOKEN"))}
	if err := server.Check(options...); err != nil {
		return fmt.Errorf("$REWINDQ_TOKEN or $REWINDQ_READ_TOKEN: %w", err)
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	slog.SetDefault(s.warnings())
	use := func(ctx context.Context, q *queue.Queue) error {
		handler, err := server.New(q, options...)
		if err != nil {
			return err
		}
		if err := s.announce(listener.Addr().(*net.TCPAddr), generated); err != nil {
			return err
		}
		if err := server.Serve(ctx, listener, handler); err != nil {
			return err
		}
		s.say(display.Text("Stopped"))
		return nil
	}
	if s.cluster.NATS != "" {
		return s.join(ctx, use)
	}
	return s.open(ctx, use)
}

func (s *service) listen() (net.Listener, error) {
	var config *tls.Config
	if s.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(s.certFile, s.keyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w; they name the PEM files of a certificate and of its key", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		return nil, fmt.Errorf("%w\nChoose another address with --listen", err)
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	return listener, nil
}
