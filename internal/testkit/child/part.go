package child

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// This file is the side of the child: the test's binary, started by [Play].

const partVariable = "REWINDQ_TEST_PART"

// Main is the body of a TestMain, and calls run. In a child it calls play instead, with
// the part that [Play] was given and a context that ends at [Actor.Finish] or with the test.
func Main[Part any](run func() int, play func(context.Context, Part)) {
	encoded, isChild := os.LookupEnv(partVariable)
	if !isChild {
		run()
		removeCommand()
		return
	}
	var part Part
	Check(json.Unmarshal([]byte(encoded), &part))
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin) // Only its end matters.
	}()
	play(ctx, part)
	os.Exit(0)
}

// Check ends a child at an error, which fails its test.
func Check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Die kills the calling process.
func Die() {
	Check(expect.Must(os.FindProcess(os.Getpid())).Kill())
	select {}
}

// Stall says [Stalled], and waits to be killed. It exits if ctx, the part's, ends first.
func Stall(ctx context.Context) {
	Say(Remark{Kind: Stalled})
	<-ctx.Done()
	os.Exit(1)
}

// A Kind says what a remark is about. Each suite adds its own.
type Kind string

// The kinds that several suites use.
const (
	Opened  Kind = "opened"
	Stalled Kind = "stalled"
)

// A Remark is what a child tells its test, as one line of its stdout.
type Remark struct {
	Kind    Kind
	At      time.Duration   // see [Now]
	Job     int64           `json:",omitzero"`
	Attempt int             `json:",omitzero"`
	Text    string          `json:",omitzero"`
	Data    json.RawMessage `json:",omitzero"` // see [Encode] and [Decode]
}

// Say sends a remark with the present time, in one write.
func Say(r Remark) {
	r.At = Now()
	Check(json.NewEncoder(os.Stdout).Encode(r))
}

// Encode makes the Data of a remark.
func Encode(value any) json.RawMessage { return expect.Must(json.Marshal(value)) }

// Decode returns the Data of a remark.
func Decode[V any](r Remark) (value V) {
	err := json.Unmarshal(r.Data, &value)
	return expect.Must(value, err)
}

// Only returns the remarks of one kind.
func Only(kind Kind, remarks []Remark) []Remark {
	return slices.DeleteFunc(slices.Clone(remarks), func(r Remark) bool { return r.Kind != kind })
}
