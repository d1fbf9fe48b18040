package main

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// repeat calls step again and again on each of n goroutines, until ctx ends or a step fails.
func repeat(ctx context.Context, n int, step func() error) error {
	group, ctx := errgroup.WithContext(ctx)
	for range n {
		group.Go(func() error {
			for ctx.Err() == nil {
				if err := step(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
