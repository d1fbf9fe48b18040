package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
)

// checkURLs comes before the NATS client, whose errors would quote a password.
func checkURLs(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return errs.Invalid("a NATS URL looks like nats://127.0.0.1:4222 or tls://user:password@host:4222, with signs in the password percent-encoded")
		}
	}
	return nil
}

// connect retries while NATS is unreachable, and fails at once if NATS refuses the login.
func connect(ctx context.Context, c Config, config *backend.Config) (*nats.Conn, error) {
	options := append([]nats.Option{
		nats.Name("rewindq " + c.Name),
		nats.MaxReconnects(-1), nats.ReconnectWait(beatEvery), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // What cannot be sent now is sent again by its sender, or is out of date.
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(2),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			config.Log(slog.LevelWarn, "rewindq: NATS reports an error", slog.Any("error", err))
		}),
	}, c.Options...)
	for waiting := (throttledLog{config: config}); ; {
		conn, err := nats.Connect(c.NATS, options...)
		if err == nil {
			return conn, checkVersion(conn)
		}
		if !unreachable(err) {
			return nil, fmt.Errorf("connect to NATS: %w; check the credentials and the TLS settings", err)
		}
		waiting.warn("waiting for NATS", err)
		if err := sleep(ctx, beatEvery); err != nil {
			return nil, err
		}
	}
}

// checkVersion closes a connection to a NATS that cannot send stored messages in batches.
func checkVersion(conn *nats.Conn) error {
	var major, minor int
	version := conn.ConnectedServerVersion()
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major == 2 && minor < 11 {
		conn.Close()
		return fmt.Errorf("NATS is version %.20q; upgrade it to 2.11 or later", version)
	}
	return nil
}

func unreachable(err error) bool {
	op, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork && op.Op != "remote error" || // That one is a TLS alert.
		strings.Contains(strings.ToLower(err.Error()), "authentication timeout") || // NATS was too busy to read the login.
		errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) && !errors.Is(err, nats.ErrTLS)
}

// A throttledLog logs its first warning at once, and then at most one a minute.
type throttledLog struct {
	config     *backend.Config
	lastWarned time.Time
}

func (l *throttledLog) warn(message string, cause error) {
	if time.Since(l.lastWarned) > time.Minute {
		l.lastWarned = time.Now()
		l.config.Log(slog.LevelWarn, "rewindq: "+message, slog.Any("reason", cause))
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
