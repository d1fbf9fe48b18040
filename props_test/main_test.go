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
	"cmp"
	"flag"
	"log"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// defaults are the values of rapid's settings where no flag or variable gives one.
var defaults = map[string]string{"seed": "1", "checks": "70", "steps": "60"}

func variableOf(setting string) string { return os.Getenv("RAPID_" + strings.ToUpper(setting)) }

func TestMain(m *testing.M) {
	for setting, value := range defaults { // The command line is parsed later, and wins.
		if err := flag.Set("rapid."+setting, cmp.Or(variableOf(setting), value)); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func TestOwnerFollowsTheModel(t *testing.T) { explore(t, asOwner, actions) }

func TestGuestFollowsTheModel(t *testing.T) { explore(t, asGuest, guestActions) }

func explore(t *testing.T, role role, actions []action) {
	t.Parallel()
	// The test cache heeds only variables that are read during a test, and would
	// otherwise answer a deep run with the result of a quick one.
	for setting := range defaults {
		variableOf(setting)
	}
	rapid.Check(t, func(t *rapid.T) { newMachine(t, role).play(actions) })
}
