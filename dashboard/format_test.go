package dashboard

import (
	"fmt"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestAChartsScaleIsRound(t *testing.T) {
	for n, want := range map[int64]int64{0: 2, 3: 4, 41: 60, 100: 100, 1_234_567: 1_400_000} {
		expect.Equal(t, fmt.Sprint("the end of the scale for ", n), roundUp(n), want)
	}
}
