package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const loginLasts = 7 * 24 * time.Hour

// cookieName includes the port, because a host's servers share their cookies and
// a login to one must not end the login to another.
func cookieName(r *http.Request) string { return "rewindq" + (&url.URL{Host: r.Host}).Port() }

// pass is the time at which a login ends, signed with the token. So the server
// keeps nothing, a login outlasts a restart, and a new token ends them all.
func (k *key) pass(ends int64) string {
	mac := hmac.New(sha256.New, k.digest)
	fmt.Fprint(mac, "login until ", ends)
	return fmt.Sprintf("%d.%x", ends, mac.Sum(nil))
}

// cookie has no Path, which leaves it to the folder of /login under any prefix.
func (k *key) cookie(r *http.Request, now time.Time) *http.Cookie {
	return &http.Cookie{
		Name:     cookieName(r),
		Value:    k.pass(now.Add(loginLasts).Unix()),
		MaxAge:   int(loginLasts.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteStrictMode,
		Secure:   r.TLS != nil,
	}
}

func (keys keyring) ofCookie(r *http.Request) (*key, error) {
	if askedByAnotherPage(r) {
		return nil, errNoToken
	}
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		text, _, _ := strings.Cut(cookie.Value, ".")
		ends, err := strconv.ParseInt(text, 10, 64)
		if err != nil || ends < time.Now().Unix() {
			continue
		}
		for _, k := range keys {
			if hmac.Equal([]byte(cookie.Value), []byte(k.pass(ends))) {
				return k, nil
			}
		}
	}
	return nil, errNoToken
}
