// Package redact masks the secrets in log attributes, which it recognizes by name.
package redact

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The names are based on the default filters of Rails and Sentry, without their
// personal data, such as email and IP addresses.
var (
	// secretEndings are matched without separators, so "apikey" covers X-API-Key too.
	secretEndings = []string{
		"secret", "secrets", "token", "credential", "credentials", "authorization", "cookie", "cookies", "certificate",
		"apikey", "apikeys", "accesskey", "privatekey", "secretkey", "sessionid", "sessid", "connectsid",
		"cardnumber", "creditcard", "connectionstring", "databaseurl", "passphrase", "passcode",
	}
	// secretWords are too short to match inside another word.
	secretWords = []string{
		"auth", "oauth", "bearer", "crypt", "csrf", "xsrf", "cvc", "cvv", "dsn", "jwt", "otp", "totp", "pin", "pwd", "salt", "session", "ssn",
	}
	// countWords name a secret unless their value is a number.
	countWords = []string{"tokens", "pass"}
	// formWords may follow a secret's name, as in token_hash.
	formWords = []string{"base", "base64", "code", "confirmation", "digest", "hash", "header", "hex", "json", "pem", "string", "value"}
	// lookupKeys come before "key" in the name of a key that is no secret.
	lookupKeys = []string{
		"blob", "bucket", "cache", "config", "dedup", "file", "foreign", "group", "idempotency", "idempotent", "issue", "job",
		"lock", "map", "message", "object", "partition", "primary", "public", "redis", "routing", "row", "s3", "shard", "sort", "unique",
	}
)

var (
	wordPattern    = regexp.MustCompile(`[A-Z]?[a-z]+[0-9]*|[A-Z]+[0-9]*`)
	acronymPattern = regexp.MustCompile(`([A-Z])([A-Z][a-z])`) // where the acronym in SSHKey ends
)

// isSecret reports whether a value of the given name is to be masked.
// A nil, a boolean or a time never is.
func isSecret(name string, value reflect.Value) bool {
	if !value.IsValid() || value.Kind() == reflect.Bool || isTime(value.Type()) {
		return false
	}
	words := wordPattern.FindAllString(acronymPattern.ReplaceAllString(name, "${1}_$2"), -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	for len(words) > 0 {
		if endsInSecret(words, value) {
			return true
		}
		if !slices.Contains(formWords, words[len(words)-1]) {
			break
		}
		words = words[:len(words)-1]
	}
	return false
}

func endsInSecret(words []string, value reflect.Value) bool {
	const digits = "0123456789"
	joined := strings.TrimRight(strings.Join(words, ""), digits)
	last := strings.TrimRight(words[len(words)-1], digits)
	switch {
	case strings.Contains(joined, "passw"), slices.Contains(secretWords, last):
		return true
	case slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(joined, ending) }):
		return true
	case slices.Contains(countWords, last):
		return !value.CanInt() && !value.CanUint() && !value.CanFloat() && value.Type() != reflect.TypeFor[json.Number]()
	}
	return last == "key" && len(words) > 1 && !slices.Contains(lookupKeys, words[len(words)-2])
}

func isTime(t reflect.Type) bool {
	return t == reflect.TypeFor[time.Time]() || t == reflect.TypeFor[time.Duration]()
}
