package server_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/server"
)

func (r reply) cookie() *http.Cookie {
	r.t.Helper()
	cookie, err := http.ParseSetCookie(r.header.Get("Set-Cookie"))
	expect.OK(r.t, err)
	return cookie
}

// logIn returns the header that a browser sends after it has followed the login link.
func (s *rig) logIn(token string) string {
	cookie := s.send("GET /login?token="+token, "").is(303).cookie()
	return "Cookie: " + cookie.Name + "=" + cookie.Value
}

func TestTheLoginLinkTradesTheTokenForACookie(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	cookie := s.send("GET /login?token="+token, "").is(303).has("Location", "./").cookie()
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Secure || strings.Contains(cookie.Value, token) {
		t.Errorf("the cookie is %s", cookie)
	}
	s.send("GET /", "", s.logIn(token)).is(200)
	s.send("GET /", "", bearer(cookie.Value)).is(401)
	s.send("POST /v1/jobs", `{"task":"t"}`, s.logIn(token), "Sec-Fetch-Site: same-origin").is(201)
	s.send("POST /v1/jobs", `{"task":"t"}`, s.logIn(readToken), "Sec-Fetch-Site: same-origin").is(403)
	s.send("GET /login?token=wrong-one", "").is(401, "does not accept").has("Set-Cookie", "").lacks("wrong-one")

	past := server.PassUntil(token, time.Now().Add(-time.Minute))
	for _, value := range []string{"", token, past, "9" + past, server.PassUntil("another", time.Now().Add(time.Hour))} {
		s.send("GET /", "", "Cookie: "+cookie.Name+"="+value).is(401)
	}
}

func TestTheFormLeadsBackToThePageThatWasAskedFor(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.send(`GET /jobs/7?q="><b>`, "").is(401, `action="./../login"`, `value="jobs/7?q=%22%3E%3Cb%3E"`)
	s.send(`GET /login?next="><b>`, "").is(401).lacks("<b>")
	for next, want := range map[string]string{
		"jobs/7?at=3": "./jobs/7?at=3", "//other.invalid": "./other.invalid", "https://other.invalid": "./https://other.invalid",
	} {
		s.send("POST /login", url.Values{"token": {token}, "next": {next}}.Encode()).is(303).has("Location", want)
	}
}

func TestALoginUnderTLSAndAPrefix(t *testing.T) {
	t.Parallel()
	host := httptest.NewTLSServer(http.StripPrefix("/q", unserved(t).handler()))
	defer host.Close()
	browser := host.Client()
	browser.Jar, _ = cookiejar.New(nil)
	page, err := browser.Get(host.URL + "/q/login?token=" + token)
	expect.OK(t, err)
	defer page.Body.Close()
	if page.StatusCode != http.StatusOK || page.Request.URL.String() != host.URL+"/q/" {
		t.Fatalf("the link led to %s with %s", page.Request.URL, page.Status)
	}
	if cookie := page.Request.Response.Cookies()[0]; !cookie.Secure {
		t.Errorf("the cookie is %s", cookie)
	}
}

func TestAnotherOriginCanNeitherWriteNorReadNorFrame(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.MustEnqueue("t", "private")
	s.unchanged()
	cookie := s.logIn(token)
	for _, from := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://127.0.0.1:1", "Origin: null"} {
		for path, body := range map[string]string{"/v1/jobs": `{"task":"t"}`, "/v1/cancel": `{"id":1}`, "/login": "token=" + token, "/": ""} {
			s.send("POST "+path, body, cookie, from).is(403, "another origin")
		}
	}
	for _, path := range []string{"/", "/v1/jobs", "/metrics"} {
		for _, use := range []string{"empty", "script", "iframe"} {
			s.send("GET "+path, "", cookie, "Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: "+use).is(401)
		}
		s.send("GET "+path, "", cookie, "Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: document", "Origin: http://127.0.0.1:1").is(200).
			has("Access-Control-Allow-Origin", "").has("X-Frame-Options", "DENY").has("Cross-Origin-Resource-Policy", "same-origin")
	}
	s.send("OPTIONS /v1/jobs", "", "Origin: http://127.0.0.1:1", "Access-Control-Request-Method: POST").is(401).has("Access-Control-Allow-Origin", "")
}
