package share

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/wire"
)

// parseURLs reads a list with commas.
func parseURLs(list string) (servers []*url.URL, _ error) {
	for text := range strings.SplitSeq(list, ",") {
		u, err := parseURL(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		servers = append(servers, u)
	}
	return servers, nil
}

// parseURL refuses whatever could carry a secret into messages.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errs.Invalid("a server's URL looks like http://127.0.0.1:7766 or https://host/path")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errs.Invalid("a server's URL has no user, query or fragment; give the token apart from it")
	}
	return u, nil
}

// A serverClient sends its calls to a server.
type serverClient struct {
	*wire.Client
	url          *url.URL
	begun, ended atomic.Int64 // calls
	stopWatching func()
}

var errNoReply = fmt.Errorf("%w: no reply within %s", wire.ErrGone, pingLimit)

// connectToServer connects to the next server, and finds out at once if the token is wrong.
func (l *link) connectToServer(ctx context.Context) (*route, error) {
	if strings.ContainsFunc(l.config.Token, unicode.IsControl) {
		return nil, errs.Invalid("the token holds a control character, such as a newline")
	}
	server := l.servers[l.tried%len(l.servers)]
	l.tried++
	open, stopWatching := context.WithCancel(context.Background())
	c := &serverClient{Client: wire.NewRemoteClient(server, l.config.Token, &l.queueID), url: server, stopWatching: stopWatching}
	ping := c.Ping
	if len(l.servers) > 1 {
		ping = func(ctx context.Context) error { return c.pingWithin(ctx, pingLimit) }
		go c.leaveIfSilent(open)
	}
	if err := ping(ctx); err != nil {
		_ = c.Close() // It holds only connections.
		if errors.Is(err, wire.ErrGone) {
			return nil, &errs.Refusal{Kind: errUnreachable, Message: fmt.Sprintf("%s does not answer (%v)", c.url, err)}
		}
		return nil, c.explain(err)
	}
	return &route{Backend: c, remote: true}, nil
}

func (c *serverClient) Do(ctx context.Context, call backend.Call) error {
	c.begun.Add(1)
	defer c.ended.Add(1)
	return c.explain(c.Client.Do(ctx, call))
}

func (c *serverClient) Close() error {
	c.stopWatching()
	return c.Client.Close()
}

func (c *serverClient) explain(err error) error {
	if errors.Is(err, wire.ErrSilent) {
		return fmt.Errorf("%w: %s has not answered for %s", errs.ErrUnavailable, c.url, wire.SilenceLimit)
	}
	return err
}

// forward passes on a batch that a server has received while it is itself a guest.
// Its client merges the writes again.
func (l *link) forward(ctx context.Context, batch *backend.Batch) error {
	batch.Reply = make([]error, len(batch.Writes))
	var sending sync.WaitGroup
	room := make(chan struct{}, 1024)
	for i, write := range batch.Writes {
		room <- struct{}{}
		sending.Go(func() {
			batch.Reply[i] = l.Do(ctx, write)
			<-room
		})
	}
	sending.Wait()
	if ctx.Err() != nil {
		return errs.Abandoned(ctx)
	}
	return nil
}

func isURL(path string) bool { return strings.Contains(path, "://") }

// Printable returns a path, or URLs without the parts that may be secret.
func Printable(path string) string {
	if !isURL(path) {
		return path
	}
	urls := strings.Split(path, ",")
	for i, text := range urls {
		u, err := url.Parse(strings.TrimSpace(text))
		if err != nil || u.Host == "" || len(urls) > 1 && strings.ContainsAny(path, "@?#") { // The comma may be part of a secret.
			return "the URL"
		}
		urls[i] = (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
	}
	return strings.Join(urls, ",")
}
