package main

import (
	"errors"
	"log/slog"
	"net/http"
	"net/mail"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

// routes offers signing up to anyone, and the dashboard to those who have the token.
func (s *service) routes(adminToken string) (http.Handler, error) {
	admin, err := server.New(s.q, server.Token(adminToken))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /signup", s.postSignup)
	mux.Handle("/admin/", http.StripPrefix("/admin", admin))
	return mux, nil
}

func (s *service) postSignup(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4<<10)
	customer := r.PostFormValue("customer")
	email, err := mail.ParseAddress(r.PostFormValue("email"))
	if err != nil || customer == "" {
		http.Error(w, "send a customer and a valid email", http.StatusBadRequest)
		return
	}
	switch err := s.signUp(r.Context(), Signup{Customer: customer, Email: email.Address}); {
	case err == nil:
		w.WriteHeader(http.StatusAccepted)
	case errors.Is(err, queue.ErrInvalid):
		http.Error(w, "the customer or the email is too long, or is not plain text", http.StatusBadRequest)
	default:
		slog.Error("signing up", "error", err)
		http.Error(w, "try again", http.StatusServiceUnavailable)
	}
}
