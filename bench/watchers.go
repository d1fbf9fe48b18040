package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"time"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

// dashboardRefresh is how often an open page fetches itself.
const dashboardRefresh = 2 * time.Second

// A watcher looks at a queue until ctx ends.
type watcher func(ctx context.Context, r *featured) error

func followExport(ctx context.Context, r *featured) error {
	return sqlexport.Follow(ctx, r.queue, filepath.Join(r.dir, "export.sqlite"))
}

func pollDashboard(ctx context.Context, r *featured) error {
	site := httptest.NewServer(dashboard.New(r.queue))
	defer site.Close()
	refresh := time.Tick(dashboardRefresh)
	return repeat(ctx, 1, func() error {
		page, err := site.Client().Get(site.URL)
		if err != nil {
			return err
		}
		defer page.Body.Close()
		if page.StatusCode != http.StatusOK {
			return fmt.Errorf("the dashboard answered %s", page.Status)
		}
		if _, err := io.Copy(io.Discard, page.Body); err != nil {
			return err
		}
		select {
		case <-refresh:
		case <-ctx.Done():
		}
		return nil
	})
}

func stallReader(ctx context.Context, r *featured) error {
	for _, err := range r.queue.Events(ctx, 0, queue.Follow()) {
		if err == nil {
			<-ctx.Done()
		}
		return err
	}
	return nil
}
