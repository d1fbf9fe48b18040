package payloads

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rewindq/rewindq/queue"
)

func check(payload json.RawMessage) error { return queue.Request{Task: "t", Payload: payload}.Check() }

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, file, want string }{
		{"empty", " \n", `[]`},
		{"empty array", "[]", `[]`},
		{"lines", "{\"a\": 1}\n2\n\"é\"\nnull\n", `[{"a":1} 2 "é" null]`},
		{"CRLF, blank lines, no last newline", "1\r\n\r\n  2", `[1 2]`},
		{"pretty-printed", "{\n \"a\": 1\n}\n{\n \"a\": 2\n}\n", `[{"a":1} {"a":2}]`},
		{"one array", "[1 , [2],\n {\"a\": 1e400}]\n", `[1 [2] {"a":1e400}]`},
		{"an array on each line", "[1, \"a\"]\n[]\n[2]", `[[1,"a"] [] [2]]`},
		{"UTF-8 BOM", "\xef\xbb\xbf[1]", `[1]`},
		{"UTF-16 LE", "\xff\xfe\"\x00\xe9\x00\"\x00\n\x002\x00", `["é" 2]`},
		{"UTF-16 BE", "\xfe\xff\x00[\x001\x00]", `[1]`},

		{"bad line", "1\n\n{oops}\n2", "line 3: not valid JSON: invalid character 'o' looking for beginning of object key string"},
		{"line cut short", "1\n{\"a\":1\n{}", "line 2: not valid JSON: invalid character '{' after object key:value pair on line 3"},
		{"file cut short", "1\n{\"a\":", "line 2: not valid JSON: the file ends in the middle of a value"},
		{"array never closed", "[1,2", "line 1: not valid JSON: the file ends in the middle of a value"},
		{"bad element", "[\n1,\n?\n]", "line 3: not valid JSON: invalid character '?' looking for beginning of value (in the array that starts on line 1)"},
		{"stray bracket", "1\n]\n2", "line 2: not valid JSON: invalid character ']' looking for beginning of value"},
		{"date", "1\n2027-01-02\n", "line 2: there is more after its JSON value; put one value on each line"},
		{"commas between lines", "{},\n{}\n", "line 1: there is more after its JSON value; put one value on each line"},
		{"U+FFFD in UTF-8", "\xef\xbb\xbf\"\ufffd\"", "[\"\ufffd\"]"},
		{"a pair in UTF-16", "\xff\xfe\"\x00\x3d\xd8\x00\xde\"\x00", `["😀"]`},
		{"half a pair in UTF-16", "\xff\xfe1\x00\n\x00\"\x00\x3d\xd8\"\x00", "line 2: " + errLoss.Error()},
		{"UTF-16 cut short", "\xff\xfe1\x00\n\x002", "line 2: " + errLoss.Error()},
		{"too deep", "1\n" + strings.Repeat("[", 20_000), "line 2: the value is nested too deep; the limit is 200 levels"},
		{"Latin-1", "1\n\"caf\xe9\"", "line 2: the value is not valid UTF-8; if the file is Latin-1 or Windows-1252, save it as UTF-8"},
		{"Latin-1 after a BOM", "\xef\xbb\xbf[1,\n\"caf\xe9\"]", "line 2: the value is not valid UTF-8; if the file is Latin-1 or Windows-1252, save it as UTF-8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, file := range []io.Reader{strings.NewReader(c.file), iotest.OneByteReader(strings.NewReader(c.file))} {
				read, err := Read(file, check)
				payloads := read.Payloads
				got := fmt.Sprintf("%s", payloads)
				if err != nil {
					got = err.Error()
				}
				if got != c.want {
					t.Errorf("got  %s\nwant %s", got, c.want)
				}
			}
		})
	}
}

func TestAnotherKindOfFileGetsAdvice(t *testing.T) {
	for file, want := range map[string]string{
		"id,name\n1,Ada\n":              "line 1: .*CSV",
		"\"id\";\"name\"\r\n":           "line 1: .*CSV",
		"1\tAda\n":                      "line 1: .*CSV",
		"// jobs\n{}":                   "line 1: .*no comments",
		"```json\n{}\n```":              "line 1: .*Markdown",
		"{}\n{\"a\": NaN}":              "line 2: .*no NaN",
		"{'a': 1}":                      "line 1: .*double quotes",
		"{\"a\": 1,\n}":                 "line 1: .*on line 2; remove the comma",
		"{\x00}\x00":                    "line 1: .*byte order mark",
		"{}\n\xff\xfe{\x00}\x00":        "line 2: .*not UTF-8",
		"\xff\xfe\x00\x001\x00\x00\x00": "line 1: .*not UTF-8",
		"\ufeff{}\n\ufeff{}\n":          "line 2: .*files are joined",
	} {
		if _, err := Read(strings.NewReader(file), check); !regexp.MustCompile(want).MatchString(fmt.Sprint(err)) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
}

func TestAFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	if payloads, err := Read(io.MultiReader(strings.NewReader("1\n23"), iotest.ErrReader(io.ErrClosedPipe)), check); err == nil {
		t.Errorf("got %s, want an error", payloads.Payloads)
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	for _, c := range []struct{ start, repeated, want string }{
		{"", "1\n", "line 1000001: one file holds at most 1000000 jobs"},
		{"1\n", "\n", "line 1: white space goes on for over 16 MiB"},
		{"1\n\"", "x", "line 2: the value goes on for over 16 MiB"},
	} {
		file := io.MultiReader(strings.NewReader(c.start), &endless{text: strings.Repeat(c.repeated, 4096)})
		if _, err := Read(file, func(json.RawMessage) error { return nil }); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestTooManyBytesAreRefused(t *testing.T) {
	r := reader{check: check, size: queue.MaxBatchBytes - 1}
	if fits, over := r.add(1, []byte("1")), r.add(1, []byte("2")); fits != nil || over == nil {
		t.Errorf("the last byte gave %v and the next %v; want an error only for the next", fits, over)
	}
}
