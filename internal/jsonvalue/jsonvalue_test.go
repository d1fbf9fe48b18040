package jsonvalue_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/rewindq/rewindq/internal/jsonvalue"
)

type embedded struct{ Text string }

type redacted string

func (redacted) MarshalText() ([]byte, error) { return []byte("\ufffd"), nil }

func TestValuesAreEncodedUnchanged(t *testing.T) {
	type hidden struct {
		Shown   string
		Skipped string `json:"-"`
		private string
	}
	for want, value := range map[string]any{
		`null`:                      nil,
		`"<&>"`:                     "<&>",
		`"/w=="`:                    []byte{0xff},
		"[\"<\u2028\\ud800\",1.50]": json.RawMessage(" [ \"<\u2028\\ud800\", 1.50 ]\n"),
		// A replacement character that the user wrote is fine, and so is a bad string that is not stored.
		"{\"Shown\":\"\ufffd\"}": hidden{"\ufffd", "\xff", "\xff"},
		"\"\ufffd\"":             redacted("\xff"),
	} {
		if got, err := jsonvalue.EncodeExact(value); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestValuesThatJSONWouldChangeAreRefused(t *testing.T) {
	for _, value := range []any{
		math.NaN(), make(chan int), json.RawMessage(`{`),
		"\xff", new("\xff"), []any{1, "\xff"}, [1]string{"\xff"}, map[string]int{"\xff": 1}, map[int]string{1: "\xff"},
		struct{ embedded }{embedded{"\xff"}}, struct{ *embedded }{&embedded{"\xff"}},
	} {
		if got, err := jsonvalue.EncodeExact(value); err == nil {
			t.Errorf("%#v became %s", value, got)
		}
	}
}

func TestAnEncodingIsNotOverwrittenByTheNext(t *testing.T) {
	first, _ := jsonvalue.Encode("first")
	if second, _ := jsonvalue.Encode("other"); string(first)+string(second) != `"first""other"` {
		t.Errorf("got %s and %s", first, second)
	}
}
