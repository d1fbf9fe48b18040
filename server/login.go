package server

import (
	"crypto/hmac"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

//go:embed login.html
var loginHTML string

var loginPage = template.Must(template.New("login").Parse(loginHTML))

// A loginForm asks for the token. Its links are relative, to work under any prefix.
type loginForm struct {
	Root    string // the way from this page up to the dashboard's first
	Next    string // the way from there to the page that was asked for
	Refused bool
}

func formFor(r *http.Request) loginForm {
	next := strings.TrimPrefix(r.URL.EscapedPath(), "/")
	form := loginForm{Root: "./" + strings.Repeat("../", strings.Count(next, "/")), Next: next}
	query := r.URL.Query()
	query.Del("token")
	if len(query) > 0 {
		form.Next += "?" + query.Encode()
	}
	return form
}

func (f loginForm) show(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusUnauthorized)
	_ = loginPage.Execute(w, f) // It fails only if the browser has gone.
}

// logIn trades the token of a link or of the form for a cookie, and redirects so
// that the token leaves the address bar.
func (keys keyring) logIn(w http.ResponseWriter, r *http.Request) {
	token, next := r.FormValue("token"), r.FormValue("next")
	k, err := keys.ofToken(token)
	if err != nil {
		challenge(w)
		loginForm{Root: "./", Next: next, Refused: token != ""}.show(w)
		return
	}
	http.SetCookie(w, k.cookie(r, time.Now()))
	w.Header().Set("Cache-Control", "no-store")
	// Whatever follows the dot, this leads to no other origin.
	w.Header().Set("Location", "./"+strings.TrimLeft(next, `/\`))
	w.WriteHeader(http.StatusSeeOther)
}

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
