// Package props_test runs random sequences of actions on a real queue, through its
// public API, and on a small model of the documented rules. After each action the
// two must give the same answers.
//
// The runs are the same every time. For others, or more of them:
//
//	RAPID_SEED=0 RAPID_CHECKS=5000 go test ./props_test
//
// A feature adds its rules to a model_*_test.go file, its options to the
// generators, and its actions to the list in features_test.go.
package props_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.RapidDefaults(map[string]string{"seed": "1", "checks": "70", "steps": "60"})
	m.Run()
}

func TestOwnerFollowsTheModel(t *testing.T) { explore(t, asOwner, actions) }

func TestGuestFollowsTheModel(t *testing.T) { explore(t, asGuest, guestActions) }

func explore(t *testing.T, role role, actions []action) {
	t.Parallel()
	testkit.Check(t, func(t *rapid.T) { newMachine(t, role).play(actions) })
}
