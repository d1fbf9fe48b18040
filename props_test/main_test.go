// Package props_test runs random sequences of actions on a real queue, through its
// public API, and on a small model of the documented rules. After each action the
// two must give the same answers.
//
// The runs are the same every time. For others, or more of them:
//
//	RAPID_SEED=0 RAPID_CHECKS=5000 go test ./props_test
//	go test ./props_test -v -timeout 0 -commands 1000000 -calm
//
// Among the actions are jumps of the clock, steps of the disk that fail before,
// halfway or after they land, and crashes. A failure prints its seed.
//
// A feature adds its rules to a model_*_test.go file, its options to the
// generators, and its actions to the list in features_test.go.
package props_test

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.RapidDefaults(map[string]string{"seed": "1", "checks": "45", "steps": "60"})
	flag.Parse()
	if *commandsFlag > 0 {
		testkit.RapidDefaults(map[string]string{"seed": "0"})
	}
	m.Run()
}

var commandsFlag = flag.Int("commands", 0, "go on with fresh seeds until this many commands have been checked")

var calmFlag = flag.Bool("calm", false, "make every run a calm one, with far fewer restarts and faults")

func TestTheQueueFollowsTheModel(t *testing.T) {
	t.Run("as", func(t *testing.T) {
		t.Run("owner", func(t *testing.T) { explore(t, asOwner, actions) })
		t.Run("guest", func(t *testing.T) { explore(t, asGuest, guestActions) })
	})
	t.Log(&seen)
	if all := seen.of(anAction); all > 1000 && seen.of(anActionOnTail) < all/3 {
		t.Error("too few actions met a tail")
	}
}

func explore(t *testing.T, role role, actions []action) {
	t.Parallel()
	for more := true; more; more = seen.of(aCommand) < *commandsFlag {
		testkit.Check(t, func(t *rapid.T) { newMachine(t, role).play(actions) })
		t.Log(seen.of(aCommand), "commands so far")
	}
}
