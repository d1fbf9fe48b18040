package payloads

import (
	"bytes"
	"unicode/utf8"
)

// advice names the likely cause of a fault that is so many bytes into the unread text, if it knows one.
func (w *window) advice(at int64) string {
	before := bytes.TrimRight(w.unread[:at], " \t\r\n")
	rest, _, _ := bytes.Cut(w.unread[at:], []byte("\n"))
	starts := func(text string) bool { return bytes.HasPrefix(rest, []byte(text)) }
	first, size := utf8.DecodeRune(rest)
	switch {
	case first == '\ufeff':
		return "; a byte order mark is in the middle, as when files are joined"
	case bytes.IndexByte(rest, 0) >= 0 || first == utf8.RuneError && size == 1:
		return "; this is not UTF-8 text, nor UTF-16 that starts with a byte order mark"
	case starts("//") || starts("/*") || starts("#"):
		return "; JSON has no comments"
	case starts("```"):
		return "; remove the Markdown fence"
	case starts("NaN") || starts("Infinity"):
		return "; JSON has no NaN or Infinity, so write null or a string"
	case starts("'"):
		return "; JSON's strings take double quotes"
	case (first == '}' || first == ']') && bytes.HasSuffix(before, []byte(",")):
		return "; remove the comma before it"
	case w.line == 1 && len(bytes.Trim(rest, ", \r")) > 0 && !bytes.ContainsAny(before, "{[") && !bytes.ContainsAny(rest, "{}[]"):
		return "; if this is CSV, turn each row into a JSON object"
	}
	return ""
}
