package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/rewindq/rewindq/worker"
)

// Following a redirect would turn the POST into a GET, which succeeds and delivers nothing.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// deliver posts one webhook. It can arrive twice, so it bears its job's id.
func (s *service) deliver(ctx context.Context, job *worker.Job[Signup]) error {
	body, err := json.Marshal(job.Payload)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.webhookURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", strconv.FormatInt(job.ID, 10))
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}

	refusal := fmt.Errorf("the receiver answered %s", response.Status)
	if response.StatusCode == http.StatusGone {
		return worker.Permanent(refusal)
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
		return worker.RetryAfter(time.Duration(seconds)*time.Second, refusal)
	}
	return refusal
}
