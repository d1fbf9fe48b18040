package schema

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const order = `{
	"type": "object", "required": ["id"], "additionalProperties": false,
	"properties": {
		"id": {"type": "integer", "maximum": 9007199254740992},
		"to": {"format": "email"},
		"lines": {"items": {"$ref": "#/$defs/line"}}
	},
	"$defs": {"line": {"properties": {"count": {"minimum": 1}}}}
}`

func check(t *testing.T, schema, payload string) error {
	t.Helper()
	compiled, err := Compile([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	return compiled.Check([]byte(payload))
}

func TestAFittingPayloadPasses(t *testing.T) {
	for schema, payload := range map[string]string{
		order:  `{"id": 9007199254740992, "to": "a@example.com", "lines": [{"count": 1}]}`,
		`true`: `null`,
		`{"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}]}`: `["a", 1]`,
		`{"items": {"$ref": "#"}}`: `[[[]]]`,
	} {
		if err := check(t, schema, payload); err != nil {
			t.Errorf("%s: %v", payload, err)
		}
	}
}

func TestAnErrorNamesTheFieldOnOneLine(t *testing.T) {
	for payload, want := range map[string]string{
		`{}`:                                     "missing property 'id'",
		`[]`:                                     "want object",
		`{"id": "7"}`:                            "'/id'",
		`{"id": 9007199254740993}`:               "'/id'", // As a float, it would pass.
		`{"id": 1, "to": "a"}`:                   "'/to'",
		`{"id": 1, "extra": 1}`:                  "'extra'",
		`{"id": 1e9999999}`:                      "",
		`{"id": 1, "lines": [{}, {"count": 0}]}`: "'/lines/1/count'",
	} {
		if err := check(t, order, payload); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want %q", payload, err, want)
		}
	}
}

func TestAnErrorStaysShort(t *testing.T) {
	payload := "[" + strings.Repeat(`"`+strings.Repeat("x", 1000)+`",`, 100) + "0]"
	if err := check(t, `{"items": {"pattern": "^y$"}}`, payload); err == nil || len(err.Error()) > 2000 {
		t.Errorf("got %.3000v", err)
	}
}

func TestASchemaThatIsOnlyALoopIsBroken(t *testing.T) {
	for _, schema := range []string{`{"$ref": "#"}`, `{"$ref": "#/$defs/a", "$defs": {"a": {"allOf": [{"$ref": "#/$defs/a"}]}}}`} {
		if _, err := Compile([]byte(schema)); err == nil {
			t.Errorf("%s compiled, though no payload can be checked against it", schema)
		}
	}
}

// Exact arithmetic on such a number takes tens of milliseconds, and one payload can hold 50,000.
func TestAHugeExponentIsRefusedUnchecked(t *testing.T) {
	for _, payload := range []string{`[1e999999]`, `[1E-999999]`} {
		if err := check(t, `{"items": {"minimum": 0}}`, payload); err == nil || !strings.Contains(err.Error(), "number") {
			t.Errorf("%s: got %v", payload, err)
		}
	}
	if err := check(t, `{"items": {"minimum": 0}}`, `[1.7e308, 5e-324, "1e999999"]`); err != nil {
		t.Error(err)
	}
}

func TestACheckThatDoublesAtEachLevelIsGivenUp(t *testing.T) {
	const tree = `{"oneOf": [
		{"required": ["and"], "properties": {"of": {"$ref": "#"}}},
		{"required": ["or"], "properties": {"of": {"$ref": "#"}}}]}`
	const toldApart = `{"if": {"required": ["and"]}, "then": {"properties": {"of": {"$ref": "#"}}},
		"else": {"required": ["or"], "properties": {"of": {"$ref": "#"}}}}`
	nested := func(levels int) string {
		return strings.Repeat(`{"or":1,"of":`, levels) + `{"or":1}` + strings.Repeat("}", levels)
	}
	compiled, err := Compile([]byte(tree))
	if err != nil {
		t.Fatal(err)
	}
	if err := compiled.Check([]byte(nested(100))); !errors.Is(err, errEffort) {
		t.Errorf("a deep tree gave %v", err)
	}
	if err := errors.Join(compiled.Check([]byte(nested(8))), check(t, toldApart, nested(100))); err != nil {
		t.Error(err)
	}
}

func TestASchemaThatIsTooCostlyIsBroken(t *testing.T) {
	doubling := `{"$ref": "#/$defs/0", "$defs": {`
	for i := range 60 {
		doubling += fmt.Sprintf(`"%d": {"allOf": [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[2]d"}]},`, i, i+1)
	}
	for schema, want := range map[string]string{
		doubling + `"60": {}}}`:                                   "too many steps",
		`{"anyOf": [` + strings.Repeat("{},true,", 5000) + "{}]}": "the limit is 10000",
	} {
		if _, err := Compile([]byte(schema)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
