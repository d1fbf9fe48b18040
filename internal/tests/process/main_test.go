//go:build linux

package process_test

import (
	"flag"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
)

var (
	killsFlag = flag.Int("kills", 40, "how many processes the random run kills")
	seedFlag  = flag.Uint64("seed", 0, "the seed of the random tests; 0 picks one")
)

func TestMain(m *testing.M) {
	// Most of these tests only wait, so one per core would be far too few.
	child.Check(flag.Set("test.parallel", "12"))
	child.Main(m.Run, play)
}
