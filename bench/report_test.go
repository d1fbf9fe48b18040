package main

import (
	"context"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestStopwatchSeesOneStallAmongManyCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watch := &stopwatch{system: &stalling{}, began: time.Now(), calls: newWaits(), starts: newWaits()}
		for range 1000 {
			if err := watch.enqueue(t.Context(), newPayload()); err != nil {
				t.Fatal(err)
			}
		}
		if h := watch.calls.microseconds; h.ValueAtPercentile(99) != 100 || !h.ValuesAreEquivalent(h.Max(), 1e6) {
			t.Errorf("p99 is %d µs and the longest %d; want 100 and a million", h.ValueAtPercentile(99), h.Max())
		}
	})
}

// stalling takes a second over one call.
type stalling struct {
	system
	calls int
}

func (s *stalling) enqueue(context.Context, payload) error {
	wait := 100 * time.Microsecond
	s.calls++
	if s.calls == 500 {
		wait = time.Second
	}
	time.Sleep(wait)
	return nil
}

func TestGapsAllowForStartingAndForWorkThatMustGrow(t *testing.T) {
	s := settings{
		small: 1, large: 10, interfaces: []contender{{name: "library"}, {name: "cli"}},
		operations: []operation{{name: "nothing"}, {name: "show"}, {name: "verify", whole: true}},
	}
	var out strings.Builder
	if err := s.printGaps(&out, []column{{0.1, 2, 10}, {8, 10, 18}}, []column{{0.5, 2, 100}, {8, 50, 108}}); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"8.000 5.0x library 1.0x cli show", "50.000 ! 5.0x cli ! 5.0x cli", "108.000 1.0x library 1.0x cli"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestChartIsWellFormedAndNamesEachPeer(t *testing.T) {
	svg := drawChart([]bar{{workloads[0], comparison{"a<b", 0.2, 0.1, 0.3}}, {workloads[1], comparison{"c", 40, 30, 50}}})
	var chart struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(svg, &chart); err != nil || !slices.Contains(chart.Texts, " a<b") || !slices.Contains(chart.Texts, " c") {
		t.Errorf("got %q (%v)", chart.Texts, err)
	}
}
