package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// No shell command can panic, snooze or cross midnight on demand, so this history is a file.
func TestReplayTellsEveryKindOfEvent(t *testing.T) {
	defer func(zone *time.Location) { time.Local = zone }(time.Local)
	time.Local = time.UTC
	var events []queue.Event
	if err := json.Unmarshal(readFile(t, "testdata/replay/events.json"), &events); err != nil {
		t.Fatal(err)
	}
	history, err := projection.History(events)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	a := &app{out: display.NewPrinter(&got, display.Screen{})}
	a.printReplay(history, time.Date(2027, 1, 3, 8, 0, 0, 0, time.UTC))
	a.out.Flush()
	if want := string(readFile(t, "testdata/replay/replay.txt")); got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
