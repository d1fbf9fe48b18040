package errorgroup_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errorgroup"
	"github.com/rewindq/rewindq/projection"
)

func groupOf(cause eventlog.Cause, text string) projection.ErrorGroup {
	var groups errorgroup.Groups
	groups.Add("task", &eventlog.Event{Kind: eventlog.Failed, Cause: cause, Error: text}, false)
	return groups.Sorted()[0]
}

func TestWhatVariesInAnErrorIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                        "",
		"connection refused":                                      "connection refused",
		"order 12 of 3,400 failed.":                               "order <n> of <n> failed.",
		"dial tcp 10.0.0.1:443: timeout":                          "dial tcp <n>: timeout",
		"took 1.5s, until 2030-03-04T05:06":                       "took <n>, until <n>",
		"no customer cus_9fK2x":                                   "no customer cus_<n>",
		"GET /users/17/orders/4":                                  "GET /users/<n>/orders/<n>",
		"pointer 0xc000123abc":                                    "pointer <n>",
		"größe 7 überschritten":                                   "größe <n> überschritten",
		"mail to a.b+c@mail.example.com":                          "mail to <address>",
		"no row 123e4567-e89b-12d3-a456-426614174000":             "no row <n>",
		"no row ABCDEFAB-abcd-abcd-abcd-abcdefabcdef":             "no row <n>",
		"exit status 1\nTraceback:\n  line 3\nKeyError: 'name'\n": "exit status 1 … KeyError: 'name'",
	} {
		if got := groupOf(eventlog.CauseError, text).Message; got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestAPanicIsGroupedWithoutItsStack(t *testing.T) {
	group := groupOf(eventlog.CausePanic, "panic: index 5 out of range\n\ngoroutine 7:\nmain.go:12")
	if group.Message != "panic: index <n> out of range" || group.SampleError != "panic: index 5 out of range" {
		t.Errorf("got %+v", group)
	}
}

func TestAGroupKeepsLittleOfALongError(t *testing.T) {
	group := groupOf(eventlog.CauseError, strings.Repeat("é", 30_000))
	for _, text := range []string{group.Message, group.SampleError} {
		if len(text) > 500 || !utf8.ValidString(text) || !strings.HasPrefix(text, "ééé") {
			t.Errorf("kept %d bytes: %q", len(text), text)
		}
	}
}

// The mark of a cut says how much is missing, and where it falls depends on the numbers before it.
func TestLongErrorsThatDifferOnlyInNumbersShareAGroup(t *testing.T) {
	page := strings.Repeat("the service is unavailable; ", 40)
	short, long := groupOf(eventlog.CauseError, "order 7: "+page), groupOf(eventlog.CauseError, "order 7000: "+page)
	if short.Message != long.Message {
		t.Errorf("two groups:\n%s\n%s", short.Message, long.Message)
	}
}
