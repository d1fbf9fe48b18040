package wire_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/internal/wire"
)

func TestEachErrorHasACodeThatBringsItBack(t *testing.T) {
	for _, code := range append(wire.Codes(), wire.Code{Name: "internal", Status: http.StatusInternalServerError, Err: errors.New("odd")}) {
		sent := fmt.Errorf("in some detail: %w", code.Err)
		s := newStranger(t, func(context.Context, backend.Call) error { return sent })
		s.call("stats", "").fails(code.Status, code.Name, sent.Error())

		got := s.goClient().Do(t.Context(), &backend.Stats{})
		if got == nil || got.Error() != sent.Error() {
			t.Errorf("%v arrived as %v", sent, got)
		}
		for _, other := range wire.Codes() {
			if errors.Is(got, other.Err) != errors.Is(sent, other.Err) {
				t.Errorf("the wire changed whether %s matches %s", code.Name, other.Name)
			}
		}
	}
}

func TestTheRefusalsOfARealQueue(t *testing.T) {
	s := newStranger(t, realQueue(t))
	s.call("get", `{"id":1}`).fails(http.StatusNotFound, "not_found")
	s.call("enqueue", oneJob).has(`{"ids":[1]}`)
	s.call("retry", `{"id":1}`).fails(http.StatusConflict, "not_retryable")
	s.call("cancel", `{"id":1}`).has(`{}`)
	s.call("cancel", `{"id":1}`).fails(http.StatusConflict, "finished")
	s.call("prune", `{"older_than_seconds":0}`).has(`{"jobs":1}`)
	s.call("events", `{"from":1}`).fails(http.StatusGone, "pruned")
}

func TestAnUnknownOutcomeIsSettledByRepeatingTheRequest(t *testing.T) {
	fault := errors.New("the disk failed after the write")
	s := newStranger(t, realQueue(t, func(c *backend.Config) {
		c.Intercept = intercept.Commits(func(commit func() error) error {
			defer func() { fault = nil }()
			return errors.Join(commit(), fault)
		})
	}))
	const request = `{"request_id":"a","jobs":[{"task":"greet"}]}`
	s.call("enqueue", request).fails(http.StatusServiceUnavailable, "outcome_unknown")
	s.call("enqueue", request).has(`{"ids":[1]}`)
	s.call("stats", "").has(`{"queued":1}`)
}
