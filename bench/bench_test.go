package main

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Args[0] == ownerProgram {
		main()
		return
	}
	m.Run()
}

func briefly(t *testing.T) settings {
	return settings{runs: 1, duration: 300 * time.Millisecond, backlog: 100, dir: t.TempDir()}
}

func TestPayloadHasItsStatedSize(t *testing.T) {
	for _, payload := range []any{newPayload(), samplePayload(), randomPayload(payloadBytes)()} {
		if text, err := json.Marshal(payload); err != nil || len(text) != payloadBytes {
			t.Errorf("the payload %s has %d bytes (%v)", text, len(text), err)
		}
	}
}

func TestEveryWorkloadYieldsAFigure(t *testing.T) {
	for _, w := range workloads {
		if figure, err := measure(t.Context(), briefly(t), w, contender{open: openRewindq}); err != nil || figure <= 0 {
			t.Errorf("%s gave %v (%v)", w.name, figure, err)
		}
	}
}

// forgetful acknowledges jobs that it has not stored.
type forgetful struct{ system }

func (forgetful) enqueue(context.Context, payload) error { return nil }

// hasty runs a job without storing its completion.
type hasty struct{ system }

func (hasty) work(_ context.Context, _ int, handle func(payload)) error {
	handle(newPayload())
	return nil
}

func TestCheatingFailsTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		cheat func(system) system
		run   load
	}{
		"forgetful": {func(s system) system { return forgetful{s} }, enqueueing(1, 1)},
		"hasty":     {func(s system) system { return hasty{s} }, draining(1)},
	} {
		open := func(ctx context.Context, dir string) (system, error) {
			honest, err := openRewindq(ctx, dir)
			return c.cheat(honest), err
		}
		_, err := measure(t.Context(), briefly(t), workload{run: c.run}, contender{open: open})
		if err == nil || !strings.Contains(err.Error(), "are stored as finished") {
			t.Errorf("%s: got %v; want a failed audit", name, err)
		}
	}
}

func TestRatios(t *testing.T) {
	all := []series{
		{contender{name: "ours", role: embedded}, []float64{90, 400, 100}, 2},
		{contender{name: "guest", role: guest}, []float64{50}, 0},
		{contender{name: "low"}, []float64{5, 15}, 0},
		{contender{name: "high"}, []float64{20}, 0},
	}
	for u, want := range map[unit][]string{
		jobsPerSecond: {"5.00x high, target 2x: met", "0.50x ours", "0.50x high", "best peer"},
		microseconds:  {"0.10x low (0.04 to 0.06), target 2x: missed", "2.00x ours", "best peer", "0.50x low"},
	} {
		for i, s := range all {
			if got := ratio(u, s, all); got != want[i] {
				t.Errorf("%s in %s: got %q; want %q", s.name, u, got, want[i])
			}
		}
	}
}

func TestRatioShowsItsSpread(t *testing.T) {
	ours := series{contender{name: "ours", role: embedded}, []float64{30, 80, 50}, 20}
	all := []series{ours, {contender{name: "peer"}, []float64{10, 20, 10}, 0}}
	if got, want := ratio(jobsPerSecond, ours, all), "5.00x peer (3.00 to 5.00), target 20x: missed"; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestEveryModeChecksItsAnswersAndPrintsItsRows(t *testing.T) {
	const short = "-runs 1 -duration 100ms -jobs 100 -delayed 100 -finished 600 -queued 2000 -small 1000 -large 1000 -size 2 -mode "
	for args, row := range map[string]string{
		"features": "x disk",
		"features -systems rewindq-guest,rewindq-tcp -features mixed,watched": "x plain",
		"latency -workloads W2,W5":      "enqueue to start",
		"interfaces":                    "* compact",
		"history -parts lookups,sweeps": "Prune",
		"backlog":                       "heap per job",
		"backlog -jobs 0":               "x id order",
		"history -parts waits":          "beside Compact",
		"history -parts sizes":          "quiet sample",
		"growth":                        "Backup",
	} {
		s, err := parseSettings(strings.Fields(short + args))
		if err != nil {
			t.Fatal(err)
		}
		s.dir = t.TempDir()
		var out strings.Builder
		if err := s.mode.run(t.Context(), s, &out); err != nil || !strings.Contains(out.String(), row) {
			t.Errorf("%s printed no %q (%v):\n%s", args, row, err, &out)
		}
	}
}

func TestFlagsOverrideTheModesDefaults(t *testing.T) {
	s, err := parseSettings(strings.Fields("-systems rewindq-tcp -mode latency"))
	if err != nil || s.duration != time.Minute || len(s.contenders) != 1 || s.contenders[0].name != "rewindq-tcp" {
		t.Errorf("got %s on %v (%v)", s.duration, s.contenders, err)
	}
}
