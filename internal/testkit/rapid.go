// Package testkit holds what the tests of several packages share.
package testkit

import (
	"cmp"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// RapidDefaults gives rapid's settings, such as "seed", the values that they have
// where no flag or variable gives one. Call it from TestMain.
func RapidDefaults(defaults map[string]string) {
	for setting, value := range defaults { // The command line is parsed later, and wins.
		if err := flag.Set("rapid."+setting, cmp.Or(os.Getenv("RAPID_"+strings.ToUpper(setting)), value)); err != nil {
			panic(err)
		}
	}
}

// Check is [rapid.Check]. It also reads rapid's variables, since the test cache heeds
// only those that a test reads, and would answer a deep run with the result of a quick one.
func Check(t *testing.T, property func(*rapid.T)) {
	for _, setting := range []string{"SEED", "CHECKS", "STEPS"} {
		os.Getenv("RAPID_" + setting)
	}
	rapid.Check(t, property)
}
