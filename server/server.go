// Package server offers a queue over HTTP, to producers and workers in any
// language and to people with a browser.
//
// [New] is all that `rewindq serve` offers, behind a token. [API] is only the
// routes under /v1/, for an application that has a login of its own.
package server

import (
	"net/http"
	"time"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/queue"
)

type config struct {
	token, readOnlyToken string
	timeout              time.Duration
}

// An Option changes what [New] serves.
type Option func(*config)

// Token sets the token that may do everything. It is required.
func Token(s string) Option { return func(c *config) { c.token = s } }

// ReadOnlyToken sets a second token, which may look and change nothing. The empty
// string, the default, means that there is none.
func ReadOnlyToken(s string) Option { return func(c *config) { c.readOnlyToken = s } }

// API serves the routes under /v1/ to anyone who reaches it, so mount it behind a
// login. It refuses a browser's writes from another origin, and allows no other
// origin to read. Under a path prefix, use [http.StripPrefix].
func API(q *queue.Queue) http.Handler { return paced(sameOrigin(newAPI(q)), clientTimeout) }

// New serves the API, the dashboard, /metrics and /healthz. All but /healthz need
// a token, as `Authorization: Bearer` or by way of the link /login?token=TOKEN.
// Without a [Token] it returns [queue.ErrInvalid].
func New(q *queue.Queue, options ...Option) (http.Handler, error) {
	c, err := configure(options)
	if err != nil {
		return nil, err
	}
	metrics := dashboard.Metrics(q)
	keys := keyring{newKey(c.token, site(q, metrics))}
	if c.readOnlyToken != "" {
		always := func(*http.Request) bool { return true }
		keys = append(keys, newKey(c.readOnlyToken, site(readOnly(q), metrics, dashboard.ReadOnly(always))))
	}
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", health(q))
	login := bounded(http.HandlerFunc(keys.logIn), maxFormBytes)
	mux.Handle("GET /login", login)
	mux.Handle("POST /login", login)
	mux.Handle("/", keys)
	return paced(sameOrigin(mux), c.timeout), nil
}

// Check returns the error that [New] would refuse the options with, or nil.
func Check(options ...Option) error {
	_, err := configure(options)
	return err
}

func configure(options []Option) (config, error) {
	c := config{timeout: clientTimeout}
	for _, option := range options {
		option(&c)
	}
	return c, checkTokens(c.token, c.readOnlyToken)
}

// site is what one token opens.
func site(q *queue.Queue, metrics http.Handler, options ...dashboard.Option) http.Handler {
	mux := http.NewServeMux()
	mux.Handle(apiPrefix, newAPI(q))
	mux.Handle("GET /metrics", metrics)
	mux.Handle("/", bounded(dashboard.New(q, options...), maxFormBytes))
	return mux
}
