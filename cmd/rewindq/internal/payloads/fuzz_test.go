package payloads

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var namedLine = regexp.MustCompile(`^line (\d+): `)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"", "{\"a\": 1}\r\n\r\n\"é\"", "[1, [2],\n {}]\n", "[1]\n[]", "[1,\n?]", "id,name\n1,a", "1\n{\"a\":", "\xff\xfe1\x00\x3d\xd8", "\ufeff2",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		read, err := Read(bytes.NewReader(file), check)
		if slowly, slowErr := Read(iotest.OneByteReader(bytes.NewReader(file)), check); (err == nil) != (slowErr == nil) || fmt.Sprint(read) != fmt.Sprint(slowly) {
			t.Fatalf("read at once it gives %v, %v, and byte by byte %v, %v", read, err, slowly, slowErr)
		}
		if err != nil {
			match := namedLine.FindStringSubmatch(err.Error())
			if match == nil {
				t.Fatalf("the error names no line: %v", err)
			}
			if line, _ := strconv.Atoi(match[1]); line < 1 || line > 1+bytes.Count(file, []byte("\n")) {
				t.Fatalf("the error names a line that the file lacks: %v", err)
			}
			return
		}
		if text := strings.TrimPrefix(string(file), "\ufeff"); utf8.ValidString(text) {
			expectSameValues(t, text, read)
			expectSameInUTF16(t, text, read)
		}
	})
}

// expectSameValues compares with a plain decoder, which holds the whole file in memory.
func expectSameValues(t *testing.T, text string, read File) {
	var values []json.RawMessage
	for decoder := json.NewDecoder(strings.NewReader(text)); strings.TrimSpace(text[decoder.InputOffset():]) != ""; {
		var value json.RawMessage
		var compact bytes.Buffer
		if decoder.Decode(&value) != nil || json.Compact(&compact, value) != nil {
			t.Fatalf("what is not JSON was read as %s", read.Payloads)
		}
		values = append(values, compact.Bytes())
	}
	if len(values) == 1 && values[0][0] == '[' {
		_ = json.Unmarshal(bytes.Clone(values[0]), &values) // It is an array.
	}
	if got, want := fmt.Sprintf("%s", read.Payloads), fmt.Sprintf("%s", values); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func expectSameInUTF16(t *testing.T, text string, want File) {
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if got, err := Read(strings.NewReader(saved), check); fmt.Sprint(got) != fmt.Sprint(want) && !strings.Contains(text, "\ufffd") {
		t.Fatalf("in UTF-16 it gives %v, %v, and in UTF-8 %v", got, err, want)
	}
}
