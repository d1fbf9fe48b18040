package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		t.Fatalf("want %v, got %v", want, got)
	}
}

func request(t *testing.T, s *service, method, target, form, token string) int {
	t.Helper()
	routes, err := s.routes("secret")
	check(t, err)
	r := httptest.NewRequestWithContext(t.Context(), method, target, strings.NewReader(form))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Authorization", "Bearer "+token)
	w := httptest.NewRecorder()
	routes.ServeHTTP(w, r)
	return w.Code
}

func TestASignupCountsOnceAndABadOneNotAtAll(t *testing.T) {
	q := queuetest.New(t)
	post := func(form string) int { return request(t, &service{q: q.Queue}, "POST", "/signup", form, "") }

	equal(t, http.StatusAccepted, post("customer=shop&email=reader@example.com"))
	equal(t, http.StatusAccepted, post("customer=shop&email=reader@example.com"))
	equal(t, http.StatusBadRequest, post("customer=shop&email=reader"))
	equal(t, http.StatusBadRequest, post("customer=sh%00op&email=reader@example.com"))

	equal(t, []Mail{{"reader@example.com", "Welcome"}}, queuetest.Enqueued(q, sendMail))
	equal(t, []Signup{{"shop", "reader@example.com"}}, queuetest.Enqueued(q, sendWebhook))
}

func TestTheDashboardNeedsTheToken(t *testing.T) {
	s := &service{q: queuetest.New(t).Queue}
	equal(t, http.StatusUnauthorized, request(t, s, "GET", "/admin/jobs", "", "guess"))
	equal(t, http.StatusOK, request(t, s, "GET", "/admin/jobs", "", "secret"))
}

func TestAReceiversAnswerDecidesTheOutcome(t *testing.T) {
	for status, want := range map[int]queue.State{
		http.StatusNoContent:  queue.Succeeded,
		http.StatusBadGateway: queue.Retrying,
		http.StatusFound:      queue.Retrying,
		http.StatusGone:       queue.Dead,
	} {
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				http.Redirect(w, r, "/elsewhere", status)
			}
		}))
		t.Cleanup(receiver.Close)
		s := &service{webhookURL: receiver.URL}
		equal(t, want, queuetest.Run(t, sendWebhook, s.deliver, Signup{}).State)
	}
}

func TestDeadJobsAreReportedAtNight(t *testing.T) {
	q := queuetest.New(t)
	var sent []Mail
	s := &service{q: q.Queue, send: func(_ context.Context, m Mail) error {
		sent = append(sent, m)
		return nil
	}}
	check(t, s.configure(t.Context()))
	_, err := q.Enqueue(t.Context(), sendMail.Name(), "not a mail", queue.MaxAttempts(1))
	check(t, err)
	check(t, s.worker().Drain(t.Context()))
	equal(t, 0, len(sent))

	settings, err := q.Settings(t.Context())
	check(t, err)
	night := settings.Schedules[0].NextRun
	q.Advance(24 * time.Hour)
	check(t, s.worker().Drain(t.Context()))
	equal(t, []Mail{{"ops@example.com", "Report of " + night.Format(time.DateOnly) + ": 1 dead"}}, sent)
}
