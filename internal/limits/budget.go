package limits

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/rewindq/rewindq/internal/errs"
)

// Budgets bound the request bodies that are in memory at once. Each kind of body has its
// own, so that a slow upload holds up neither smaller requests nor workers.
type Budgets struct{ Small, Large, Exchanges *Budget }

// NewBudgets returns the budgets that docs/http.md states. Those for jobs are small,
// because a decoded job can take twenty times the bytes of its JSON.
func NewBudgets() *Budgets {
	const maxWaiting = 10_000
	return &Budgets{Small: NewBudget(8<<20, maxWaiting), Large: NewBudget(8<<20, maxWaiting), Exchanges: NewBudget(256<<20, maxWaiting)}
}

// A Budget lends bytes to callers in the order of their arrival. One that asks
// for more than there are gets all of them, and so runs alone.
type Budget struct {
	size, maxWaiting int64
	bytes            *semaphore.Weighted
	waiting          atomic.Int64
}

// NewBudget returns a budget of size bytes, for which up to maxWaiting callers can wait.
func NewBudget(size, maxWaiting int64) *Budget {
	return &Budget{size: size, maxWaiting: maxWaiting, bytes: semaphore.NewWeighted(size)}
}

var errBusy = errs.Refuse(errs.ErrUnavailable, "too many requests are in progress; this one was not carried out, so send it again later")

// Take waits for n bytes, unless too many callers already do. Release can be called more than once.
func (b *Budget) Take(ctx context.Context, n int64) (release func(), err error) {
	defer b.waiting.Add(-1)
	if b.waiting.Add(1) > b.maxWaiting {
		return nil, errBusy
	}
	n = min(n, b.size)
	if err := b.bytes.Acquire(ctx, n); err != nil {
		return nil, err
	}
	return b.releaser(n), nil
}

// TakeNow is [Budget.Take] for a caller that cannot wait.
func (b *Budget) TakeNow(n int64) (release func(), err error) {
	n = min(n, b.size)
	if !b.bytes.TryAcquire(n) {
		return nil, errBusy
	}
	return b.releaser(n), nil
}

func (b *Budget) releaser(n int64) func() { return sync.OnceFunc(func() { b.bytes.Release(n) }) }
