package projection_test

import (
	"errors"
	"testing"

	"github.com/rewindq/rewindq/projection"
)

func TestABatchMayReachItsLimitsButNotPassThem(t *testing.T) {
	ok(t, projection.CheckBatchSize(1_000_000, 256<<20))
	for _, err := range []error{projection.CheckBatchSize(1_000_001, 0), projection.CheckBatchSize(1, 256<<20+1)} {
		if !errors.Is(err, projection.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}
