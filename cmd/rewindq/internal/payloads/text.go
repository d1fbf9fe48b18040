package payloads

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// asUTF8 decodes a file that starts with a byte order mark, and passes on any other as it is.
func asUTF8(file io.Reader) io.Reader {
	return transform.NewReader(file, lossless{unicode.BOMOverride(transform.Nop)})
}

var errLoss = errors.New("its UTF-16 holds half of a character, or the U+FFFD that stands for one; save the file as UTF-8")

// lossless fails where a decoder writes U+FFFD in place of bytes that it cannot read.
type lossless struct{ transform.Transformer }

func (l lossless) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = l.Transformer.Transform(dst, src, atEOF)
	copied := bytes.HasSuffix(src[:read], dst[:written])
	if at := bytes.Index(dst[:written], []byte("\ufffd")); at >= 0 && !copied {
		return at, read, errLoss
	}
	return written, read, err
}

// advice says what to do about unread text that is not JSON.
func (w *window) advice() string {
	line, _, _ := bytes.Cut(w.unread, []byte("\n"))
	first, size := utf8.DecodeRune(line)
	switch {
	case first == '\ufeff':
		return "; a byte order mark is in the middle, as when files are joined"
	case bytes.IndexByte(line, 0) >= 0 || first == utf8.RuneError && size == 1:
		return "; this is not UTF-8 text, nor UTF-16 that starts with a byte order mark"
	case w.line == 1 && len(bytes.Trim(line, ", \r")) > 0 && !bytes.ContainsAny(line, "{}[]"):
		return "; if this is CSV, turn each row into a JSON object"
	}
	return ""
}
