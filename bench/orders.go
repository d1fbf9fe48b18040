package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/google/uuid"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var historyTasks = []string{"send_email", "charge_card", "resize_image", "sync_account", "build_report", "call_webhook", "index_page"}

// An order is the payload of a job in a history.
type order struct {
	Order    int64  `json:"order"`
	Customer uint64 `json:"customer,omitzero"`
	Request  string `json:"request,omitempty"`
	Note     string `json:"note,omitempty"`
}

// historyJob has a payload of about 35 bytes (40% of jobs), 100 (50%), 500 (9%) or 4,000 (1%).
func historyJob(id int64) queue.Request {
	o := order{Order: id, Customer: customerOf(id)}
	percentile := rand.N(100)
	if percentile >= 40 {
		o.Request = uuid.NewString()
	}
	switch {
	case percentile == 99:
		o.Note = prose(3900)
	case percentile >= 90:
		o.Note = prose(400)
	case percentile >= 40:
		o.Note = prose(8)
	}
	return queue.Request{Task: pick(historyTasks...), Payload: o, Options: []queue.Option{queue.Backoff(0, 0), queue.Key(customerKey(o.Customer))}}
}

// customerOf draws from customers who grow in number with the history, so that most have a few jobs, far apart.
func customerOf(id int64) uint64 {
	return 1 + rand.NewPCG(uint64(id), 0).Uint64()%uint64(1+id/2)
}

func customerKey(customer uint64) string { return fmt.Sprint("customer-", customer) }

var commonWords = rand.NewZipf(rand.New(sharedSource{}), 1.1, 2, 9999)

// prose is made-up words, some much commoner than others, of about the given length.
func prose(length int) string {
	words := make([]string, 1+rand.N(length/3))
	for i := range words {
		word := commonWords.Uint64()
		words[i] = noise[8*word:][:2+word%7]
	}
	return strings.ToLower(strings.Join(words, " "))
}

func pick(choices ...string) string { return choices[rand.N(len(choices))] }

func handleOrder(_ context.Context, job *worker.Job[order]) error {
	switch job.ID % (2 * deadEvery) {
	case 0:
		return connectionRefused(job.ID)
	case deadEvery:
		return fmt.Errorf("order %d has no address", job.ID)
	}
	return nil
}

func connectionRefused(id int64) error {
	return fmt.Errorf("order %d: dial tcp 10.0.0.%d:443: connection refused", id, id%251)
}
