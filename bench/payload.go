package main

import (
	cryptorand "crypto/rand"
	"encoding/json"
	"math/rand/v2"
	"strings"
)

const (
	payloadBytes = 100
	textBytes    = payloadBytes - len(`{"text":""}`)
)

// A payload is what every system encodes as JSON, stores, and decodes for the handler.
type payload struct {
	Text string `json:"text"`
}

// noise is cut into payloads, which so differ from each other at almost no cost.
var noise = func() string {
	var text strings.Builder
	for text.Len() < 1<<20 {
		text.WriteString(cryptorand.Text())
	}
	return text.String()
}()

func newPayload() payload {
	return payload{noise[rand.N(len(noise)-textBytes):][:textBytes]}
}

func decodeFor(handle func(payload), body []byte) error {
	var job payload
	err := json.Unmarshal(body, &job)
	if err == nil {
		handle(job)
	}
	return err
}
