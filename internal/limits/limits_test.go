package limits_test

import (
	"errors"
	"testing"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestABatchMayReachItsLimitsButNotPassThem(t *testing.T) {
	expect.OK(t, limits.CheckBatchSize(1_000_000, 256<<20))
	for _, err := range []error{limits.CheckBatchSize(1_000_001, 0), limits.CheckBatchSize(1, 256<<20+1)} {
		if !errors.Is(err, errs.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}
