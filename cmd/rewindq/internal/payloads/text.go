package payloads

import (
	"bytes"
	"errors"
	"io"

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
