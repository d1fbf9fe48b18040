package backend

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/store"
)

// CheckpointEvery is the number of events between checkpoints, and so the most that opening replays.
const CheckpointEvery = 8192

// Config is what a queue is opened with.
type Config struct {
	Path      string   // absolute, with symbolic links resolved
	URL       *url.URL // of the first server, in place of Path
	Token     string
	ReadOnly  bool
	MustExist bool
	Repair    bool
	Logger    *slog.Logger
	// Budgets are shared by all handlers that serve the queue.
	Budgets *limits.Budgets

	// The rest differs from its default only in tests.

	Clock  clockwork.Clock
	Jitter func() float64
	// Seed goes into the UIDs of the jobs that this process stores.
	Seed int64
	// Alone serves no socket. A goroutine that listens would keep the fake time
	// of testing/synctest from ever moving.
	Alone bool
	// CheckpointEvery is a number of events.
	CheckpointEvery int64
	// FoldEvery is the least number of the queue's own events that a prune deletes.
	FoldEvery int
	// Lease is how long a worker without a lock may stay silent.
	Lease time.Duration
	// Intercept wraps each change to the disk: the one seam through which faults enter.
	Intercept store.Interceptor
}

// DefaultConfig lacks only a path.
func DefaultConfig() Config {
	return Config{
		Logger:          slog.Default(),
		Budgets:         limits.NewBudgets(),
		Clock:           clockwork.NewRealClock(),
		Jitter:          rand.Float64,
		Seed:            1 + rand.Int64N(1<<53-1), // Any JSON reader can hold it.
		CheckpointEvery: CheckpointEvery,
		FoldEvery:       256,
		Lease:           30 * time.Second,
		Intercept:       store.Proceed,
	}
}

// Now is the queue's time, in UTC.
func (c *Config) Now() time.Time { return c.Clock.Now().UTC() }

// Logs reports whether the logger wants a level.
func (c *Config) Logs(level slog.Level) bool {
	defer func() { _ = recover() }()
	return c.Logger.Enabled(context.Background(), level)
}

// Log survives a logger that panics.
func (c *Config) Log(level slog.Level, message string, attrs ...slog.Attr) {
	defer func() { _ = recover() }()
	c.Logger.LogAttrs(context.Background(), level, message, attrs...)
}
