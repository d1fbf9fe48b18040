package shell

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/rewindq/rewindq/projection"
)

// A head is the start of a text of any length.
type head struct {
	kept []byte
	cut  int64
}

func (h *head) add(p []byte, limit int) {
	n := min(len(p), limit-len(h.kept))
	h.kept = append(h.kept, p[:n]...)
	h.cut += int64(len(p) - n)
}

func (h *head) shorten(size int) {
	if size < len(h.kept) {
		h.cut += int64(len(h.kept) - size)
		h.kept = h.kept[:size]
	}
}

// text is valid UTF-8, and ends with a mark if anything was cut.
func (h *head) text() string {
	for back := 1; h.cut > 0 && back < utf8.UTFMax && back <= len(h.kept); back++ {
		if at := len(h.kept) - back; !utf8.FullRune(h.kept[at:]) {
			h.shorten(at) // The cut split a character.
			break
		}
	}
	text := string(h.kept)
	if !utf8.ValidString(text) {
		text = projection.CleanText(text, math.MaxInt)
	}
	if h.cut > 0 {
		text += cutMark(h.cut)
	}
	return text
}

func cutMark(size int64) string { return fmt.Sprintf("[… %d bytes cut …]", size) }
