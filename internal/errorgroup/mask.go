package errorgroup

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// These stand for what varies between the errors of a group.
const (
	maskedID      = "<n>"
	maskedAddress = "<address>"
)

// A word is a run of letters and digits, with its surroundings.
type word struct {
	text   string
	gap    string // between the word before and this one
	rest   string // all that follows
	digits int
}

// nextWord returns the first word of text. It is empty if there is none.
func nextWord(text string) word {
	start := 0
	for start < len(text) {
		inWord, size := classify(text[start:])
		if inWord {
			break
		}
		start += size
	}
	end, digits := start, 0
	for end < len(text) {
		inWord, size := classify(text[end:])
		if !inWord {
			break
		}
		if isDigit(text[end]) {
			digits++
		}
		end += size
	}
	return word{text: text[start:end], gap: text[:start], rest: text[end:], digits: digits}
}

func classify(text string) (inWord bool, size int) {
	if c := text[0]; c < utf8.RuneSelf {
		return isAlphanumeric(c), 1
	}
	r, size := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(r) || unicode.IsDigit(r), size
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
func isHex(c byte) bool          { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// span counts the bytes at the start of text that are of a class.
func span(text string, class func(byte) bool) int {
	n := 0
	for n < len(text) && class(text[n]) {
		n++
	}
	return n
}

// appendMasked appends text with its mail addresses, ids and numbers replaced, but not its
// codes. Ids that are joined, as in 10.0.0.1:80 or 1.5s, count as one. It allocates nothing.
func appendMasked(out []byte, text string) []byte {
	var before wordsBefore
	mayHoldAddress := strings.Contains(text, "@")
	for afterID := false; text != ""; {
		w := nextWord(text)
		from := text[len(w.gap):]
		if mayHoldAddress {
			if n := addressLength(from); n > 0 {
				out = append(append(out, w.gap...), maskedAddress...)
				text = from[n:]
				before, afterID = wordsBefore{}, false
				continue
			}
		}
		joined := afterID && joins(w.gap)
		length, isID := w.judge(from, &before, joined)
		switch {
		case !isID:
			out = append(out, text[:len(w.gap)+length]...)
		case !joined:
			out = append(append(out, w.gap...), maskedID...)
		}
		before.add(&w, isID)
		text = from[length:]
		afterID = isID
	}
	return out
}

func joins(gap string) bool {
	switch gap {
	case ".", ",", ":", "-", "_", "::", "]:":
		return true
	}
	return false
}

// judge says whether an id begins at the word, and how many bytes of from, which starts with it, that verdict covers.
func (w *word) judge(from string, before *wordsBefore, joined bool) (length int, isID bool) {
	switch {
	case len(w.text) == 8 && startsWithUUID(from):
		return uuidLength, true
	case before.last == "tmp" && w.gap == "/" && strings.HasPrefix(w.text, "tmp"):
		return span(from, func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '.' }), true
	case w.digits == 0:
		hexGroup := joined && len(w.text) == 4 && span(w.text, isHex) == 4
		return len(w.text), hexGroup || w.gap == "_" && looksRandom(w.text)
	case joined:
		return len(w.text), true
	case before.lastIsCode && startsWithMailStatus(from):
		return span(from, func(c byte) bool { return isDigit(c) || c == '.' }), false
	}
	return len(w.text), !w.isTerm() && !w.isCode(before)
}

// looksRandom recognizes the end of an id such as cus_NffrFeUfNVbHib, which happens to have no digit.
func looksRandom(text string) bool {
	capitals := 0
	for i := range len(text) {
		if isUpper(text[i]) {
			capitals++
		}
	}
	return len(text) >= 10 && capitals >= 3 && capitals < len(text)
}

const (
	uuidShape  = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	uuidLength = len(uuidShape)
)

func startsWithUUID(text string) bool {
	if len(text) < uuidLength {
		return false
	}
	for i := range uuidLength {
		if dash := uuidShape[i] == '-'; dash && text[i] != '-' || !dash && !isHex(text[i]) {
			return false
		}
	}
	return true
}

// addressLength is the length of the mail address at the start of text, or 0.
func addressLength(text string) int {
	at := span(text, func(c byte) bool { return isAlphanumeric(c) || c == '.' || c == '_' || c == '+' || c == '-' })
	domain, found := strings.CutPrefix(text[at:], "@")
	if !found {
		return 0
	}
	domain = domain[:span(domain, func(c byte) bool { return isAlphanumeric(c) || c == '.' || c == '_' || c == '-' })]
	domain = strings.TrimRight(domain, ".")
	if !strings.Contains(domain, ".") {
		return 0
	}
	return at + len("@") + len(domain)
}
