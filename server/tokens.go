package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"net/http"
	"strings"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

var (
	errNoToken    = errs.Refuse(queue.ErrUnauthorized, "the server needs its token: send Authorization: Bearer TOKEN")
	errWrongToken = errs.Refuse(queue.ErrUnauthorized, "the server does not accept this token; use the one that it was started with")
)

func checkTokens(token, readOnlyToken string) error {
	switch {
	case token == "":
		return errs.Invalid("a server needs a token; give it one with server.Token")
	case token == readOnlyToken:
		return errs.Invalid("the read-only token is the same as the token; give it one of its own")
	case strings.ContainsFunc(token+readOnlyToken, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errs.Invalid("a token must be printable ASCII without spaces or line ends, to fit in a header")
	}
	return nil
}

// A key is a token with what it opens.
type key struct {
	// digest stands for the token, so that a comparison does not betray its length.
	digest []byte
	opens  http.Handler
}

func newKey(token string, opens http.Handler) *key { return &key{digestOf(token), opens} }

func digestOf(token string) []byte {
	digest := sha256.Sum256([]byte(token))
	return digest[:]
}

// A keyring hands each request to what its token opens.
type keyring []*key

func (keys keyring) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	k, err := keys.of(r)
	if err == nil {
		k.opens.ServeHTTP(w, r)
		return
	}
	skipBody(w, r)
	challenge(w)
	if strings.HasPrefix(r.URL.Path, apiPrefix) || r.URL.Path == "/metrics" {
		wire.WriteError(w, err)
	} else {
		formFor(r).show(w)
	}
}

func (keys keyring) of(r *http.Request) (*key, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return keys.ofToken(token)
	}
	return keys.ofCookie(r)
}

func (keys keyring) ofToken(token string) (*key, error) {
	digest := digestOf(strings.TrimSpace(token))
	for _, k := range keys {
		if hmac.Equal(digest, k.digest) {
			return k, nil
		}
	}
	return nil, errWrongToken
}

func challenge(w http.ResponseWriter) { w.Header().Set("WWW-Authenticate", `Bearer realm="rewindq"`) }
