package main

import (
	"net"
	"strconv"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
)

// An announcement says how to reach a server. It holds the token only if that was
// generated: one from the environment stays out of the logs.
type announcement struct {
	URL   string `json:"url"`
	Token string `json:"token,omitzero"`
	Login string `json:"login,omitzero"`
}

func (s *service) announce(address *net.TCPAddr, generatedToken string) error {
	scheme, host := "http", address.IP.String()
	if s.certFile != "" {
		scheme = "https"
	} else if !address.IP.IsLoopback() {
		s.say(display.Yellow.Text("rewindq: "), display.Textf(
			"warning: %s is plain HTTP beyond loopback, so tokens and jobs cross the network unencrypted; use --tls-cert and --tls-key", address))
	}
	if address.IP.IsUnspecified() {
		host = "localhost" // A browser cannot open the address that means all of them.
	}
	news := announcement{URL: scheme + "://" + net.JoinHostPort(host, strconv.Itoa(address.Port)), Token: generatedToken}
	if news.Token != "" {
		news.Login = news.URL + "/login?token=" + news.Token
	}
	defer s.out.Flush()
	return s.print(news, func() {
		s.out.Linef("Serving %s on %s", s.db(), news.URL)
		if news.Token != "" {
			s.out.Linef("Dashboard: %s", news.Login)
			s.out.Linef("For clients, and to keep this token at the next start: export REWINDQ_TOKEN=%s", news.Token)
		}
	})
}
