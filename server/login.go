package server

import (
	_ "embed"
	"html/template"
	"net/http"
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
