package dashboard

import (
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A window is a stretch of time that ends at the moment shown.
type window struct {
	Name       string
	Span, Step time.Duration
}

var windows = []window{
	{"5m", 5 * time.Minute, 5 * time.Second},
	{"1h", time.Hour, time.Minute},
	{"6h", 6 * time.Hour, 5 * time.Minute},
	{"24h", day, 20 * time.Minute},
	{"7d", 7 * day, 2 * time.Hour},
}

func windowNamed(name string) (window, error) {
	i := slices.IndexFunc(windows, func(w window) bool { return w.Name == name })
	if i < 0 {
		return window{}, fmt.Errorf("%w: there is no window %.40q; try 5m, 1h, 6h, 24h or 7d", queue.ErrInvalid, name)
	}
	return windows[i], nil
}
