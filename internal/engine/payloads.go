package engine

import (
	"cmp"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/txn"
)

// An unreadableClaim is one whose payload or steps are damaged.
type unreadableClaim struct {
	error
	claim index.Claim
}

func (u *unreadableClaim) Unwrap() error { return u.error }

// fail makes the job dead, with the damage for its error, so that its worker can go on with others.
func (u *unreadableClaim) fail(t *txn.Txn) {
	if claim := t.Live.ClaimOn(u.claim.Job); claim != nil && claim.Seq == u.claim.Seq {
		t.Command(t.Rules.Report(claim, &rules.Report{
			Outcome: eventlog.Failed, Cause: eventlog.CauseBadPayload, Error: errs.Advise(u.error).Error(), Permanent: true,
		}))
	}
}

// readPayloads uses all cores for many claims that lie far apart, each of which has a block to unpack.
func (e *Engine) readPayloads(claims []index.Claim, into []backend.Claim) error {
	const many, farApart = 32, 64
	n := len(claims)
	if n < many || max(claims[0].Enqueued-claims[n-1].Enqueued, claims[n-1].Enqueued-claims[0].Enqueued) < int64(n)*farApart {
		return e.readSomePayloads(claims, into)
	}
	var readers errgroup.Group
	share := max(many/2, n/runtime.GOMAXPROCS(0)+1)
	for from := 0; from < n; from += share {
		some, part := claims[from:min(from+share, n)], into[from:]
		readers.Go(func() error { return e.readSomePayloads(some, part) })
	}
	return readers.Wait()
}

func (e *Engine) readSomePayloads(claims []index.Claim, into []backend.Claim) error {
	if len(claims) == 0 {
		return nil
	}
	read := func(r archive.Reader) error {
		events := make([]eventlog.Event, 1)
		for i, claim := range claims {
			steps, err := r.Collect(claim.Steps...)
			events = append(events[:1], steps...)
			err = cmp.Or(err, r.Event(claim.Enqueued, &events[0]))
			if err != nil {
				return &unreadableClaim{err, claim}
			}
			into[i] = backend.NewClaim(events, claim.Attempt, claim.MaxAttempts)
			into[i].Claim = claim.Seq
		}
		return nil
	}
	// The lock would wait out the next commit, and these events cannot change. So
	// it is needed only if the file is being replaced.
	if archive.Of(e.file.Load())(read) == nil {
		return nil
	}
	return query.Reads(e)(read)
}
