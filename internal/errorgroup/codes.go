package errorgroup

import (
	"net/http"
	"strconv"
	"strings"
)

// wordsBefore is what tells a code from an id: mostly the word that introduces it.
type wordsBefore struct {
	last, secondLast string
	lastIsCode       bool
}

func (b *wordsBefore) add(w *word, isID bool) {
	isVersion := isID && (w.gap == "/" || w.gap == ".") && strings.EqualFold(b.last, "http") // HTTP/1.1 503
	if isVersion || w.text == "with" && strings.HasPrefix(b.last, "exit") {
		return
	}
	b.secondLast = b.last
	b.last = w.text
	b.lastIsCode = w.digits > 0 && !isID && (isDigit(w.text[0]) || len(w.text) == len("HY000"))
}

// A label is what a word says about a number that follows it.
type label int

const (
	noLabel     label = iota
	codeLabel         // it is a code
	errorLabel        // it is a code, unless it begins the error's own text
	statusLabel       // it is a code if it is in the range of HTTP and SMTP errors
	valueLabel        // it is an id or an amount
)

// labelOf looks at the last part of a word such as StatusCode.
func labelOf(text string) label {
	start := len(text)
	for start > 0 && isLower(text[start-1]) {
		start--
	}
	if start < len(text) {
		text = text[max(0, start-1):]
	}
	var lower [16]byte
	if len(text) > len(lower) {
		return noLabel
	}
	for i := range len(text) {
		lower[i] = text[i] | 0x20
	}
	switch string(lower[:len(text)]) {
	case "status", "code", "statuscode", "errcode", "errorcode", "exitcode", "returncode", "errno", "signal", "exit", "exited", "rc",
		"sqlstate", "sqlcode", "ora", "hresult", "http", "smtp", "grpc", "curl":
		return codeLabel
	case "error", "err", "exception":
		return errorLabel
	case "returned", "responded", "replied", "answered", "received", "got", "response", "reply", "with", "failed":
		return statusLabel
	case "id", "user", "order", "job", "account", "customer", "invoice", "item", "key", "line", "row", "index", "port", "pid",
		"amount", "total", "count", "size", "length", "limit", "value", "zip", "postal", "area", "country", "product",
		"verification", "confirmation", "promo", "coupon", "discount", "tracking":
		return valueLabel
	}
	return noLabel
}

// isCode reports whether a word with a digit is a status, an exit status or the number of an error.
func (w *word) isCode(before *wordsBefore) bool {
	if !w.looksLikeCode() || w.continues() && !startsWithMailStatus(w.rest[1:]) {
		return false
	}
	label := labelOf(before.last)
	if strings.Trim(w.gap, ` :=#"'([-`) != "" { // The word before is about something else.
		label = noLabel
	}
	startsClause := before.last == "" || strings.HasSuffix(w.gap, ": ")
	switch {
	case label == valueLabel: // It may end what a wrapped error was doing: "create order: 503 …".
		return w.gap == ": " && w.isErrorStatus() && strings.HasPrefix(w.rest, " ") && !w.counts()
	case label == codeLabel:
		return !strings.EqualFold(before.last, "code") || labelOf(before.secondLast) != valueLabel
	case w.counts():
		return false
	case label == errorLabel && w.numbersError(before.last):
		return true
	case before.lastIsCode && (w.gap == " (" || w.gap == "] ["): // Error 1062 (23000)
		return true
	case w.isErrorStatus():
		return startsClause || label != noLabel && !strings.HasPrefix(w.rest, ", want") || w.precedesReason() || w.precedesMessage()
	}
	return startsClause && w.text[0] == 'E' && w.digits >= 4 || w.isSQLState()
}

// numbersError tells the number of an error from the start of its text, as in "KeyError: 4711".
func (w *word) numbersError(name string) bool {
	switch {
	case w.precedesMessage():
		return true
	case len(name) > len("error"):
		return w.gap == " "
	}
	return w.gap != ": " || !w.precedesProse()
}

// looksLikeCode admits up to five digits, a short word of capitals and digits, and a 32-bit number in hex.
func (w *word) looksLikeCode() bool {
	if strings.HasPrefix(w.text, "0x") {
		return len(w.text) <= len("0x80070005")
	}
	return w.digits <= 5 && len(w.text) <= 8 && span(w.text, func(c byte) bool { return isDigit(c) || isUpper(c) }) == len(w.text)
}

// continues reports whether the word only begins a number, a date or an address.
func (w *word) continues() bool { return len(w.rest) > 1 && joins(w.rest[:1]) && isDigit(w.rest[1]) }

// counts reports whether the word says how many there are, as in "450 rows" or "3 of 20".
func (w *word) counts() bool {
	if !w.precedesProse() {
		return false
	}
	next := nextWord(w.rest).text
	return next == "of" || next == "ms" || len(next) > 3 && strings.HasSuffix(next, "s") && !strings.HasSuffix(next, "ss")
}

func (w *word) precedesProse() bool { return len(w.rest) > 1 && w.rest[0] == ' ' && isLower(w.rest[1]) }

// isErrorStatus reports whether the word is from 400 to 599.
func (w *word) isErrorStatus() bool {
	return len(w.text) == 3 && w.digits == 3 && (w.text[0] == '4' || w.text[0] == '5')
}

// precedesReason recognizes "404 Not Found" and "550 5.1.1".
func (w *word) precedesReason() bool {
	status, _ := strconv.Atoi(w.text) // It is three digits.
	reason, next := http.StatusText(status), strings.TrimLeft(w.rest, " (:-")
	return reason != "" && strings.HasPrefix(next, reason) || startsWithMailStatus(next)
}

// precedesMessage recognizes Python's pair of a code and a text: (554, b'rejected').
func (w *word) precedesMessage() bool {
	return strings.HasSuffix(w.gap, "(") && (strings.HasPrefix(w.rest, ", b'") || strings.HasPrefix(w.rest, ", '") || strings.HasPrefix(w.rest, `, "`))
}

// isSQLState recognizes the codes that PostgreSQL's drivers put last in brackets, by their commonest classes.
func (w *word) isSQLState() bool {
	if len(w.text) != 5 || w.rest != ")" || w.gap != " (" && w.gap != `" (` {
		return false
	}
	switch w.text[:3] {
	case "080", "08P", "220", "22P", "235", "25P", "280", "28P", "400", "40P", "425", "426", "427", "428", "42P", "531", "532", "533", "55P", "570", "57P":
		return true
	}
	return false
}

// startsWithMailStatus recognizes SMTP's detailed status of a failure, such as 5.1.1, and no longer number.
func startsWithMailStatus(text string) bool {
	text = strings.TrimSuffix(text[:span(text, func(c byte) bool { return isDigit(c) || c == '.' })], ".")
	return (strings.HasPrefix(text, "4.") || strings.HasPrefix(text, "5.")) && strings.Count(text, ".") == 2
}

// isTerm recognizes common names that hold a digit.
func (w *word) isTerm() bool {
	switch w.text {
	case "S3", "s3", "EC2", "ec2", "k8s", "x509", "X509", "http2", "oauth2", "OAuth2", "IPv4", "IPv6", "utf8", "UTF8", "base64",
		"md5", "sha1", "sha256", "SHA256", "int32", "int64", "uint32", "uint64", "float32", "float64",
		"python3", "sqlite3", "psycopg2", "urllib3", "boto3", "Mysql2", "SQLite3":
		return true
	}
	return false
}
