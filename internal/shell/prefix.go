package shell

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/rewindq/rewindq/internal/limits"
)

// A prefix is the start of a text of any length.
type prefix struct {
	kept []byte
	cut  int64
}

func (p *prefix) add(data []byte, limit int) {
	n := min(len(data), limit-len(p.kept))
	p.kept = append(p.kept, data[:n]...)
	p.cut += int64(len(data) - n)
}

func (p *prefix) shorten(size int) {
	if size < len(p.kept) {
		p.cut += int64(len(p.kept) - size)
		p.kept = p.kept[:size]
	}
}

// text is valid UTF-8, and ends with a mark if anything was cut.
func (p *prefix) text() string {
	for back := 1; p.cut > 0 && back < utf8.UTFMax && back <= len(p.kept); back++ {
		if at := len(p.kept) - back; !utf8.FullRune(p.kept[at:]) {
			p.shorten(at) // The cut split a character.
			break
		}
	}
	text := string(p.kept)
	if !utf8.ValidString(text) {
		text = limits.CleanText(text, math.MaxInt)
	}
	if p.cut > 0 {
		text += cutMark(p.cut)
	}
	return text
}

func cutMark(size int64) string { return fmt.Sprintf("[… %d bytes cut …]", size) }
