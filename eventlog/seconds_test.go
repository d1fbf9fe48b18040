package eventlog_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
)

func TestSecondsThroughJSON(t *testing.T) {
	for want, text := range map[eventlog.Seconds]string{0: "0", 1: "0.000000001", 15e8: "1.5", -60e9: "-60", math.MaxInt64: "9223372036.854776"} {
		if got, err := json.Marshal(want); err != nil || string(got) != text {
			t.Errorf("%s is written as %s, %v", want, got, err)
		}
		var got eventlog.Seconds
		if err := json.Unmarshal([]byte(text), &got); err != nil || got != want {
			t.Errorf("%s is read as %s, %v", text, got, err)
		}
	}
	for _, text := range []string{`"5s"`, "1e10", "-1e10", "1e999", "true"} {
		if err := json.Unmarshal([]byte(text), new(eventlog.Seconds)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
