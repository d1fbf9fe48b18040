package dashboard

import (
	"testing"
	"time"
)

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", time.Microsecond: "<1ms", 1250 * time.Millisecond: "1.2s", time.Minute - 1: "59s",
		61 * time.Second: "1m 1s", time.Hour + time.Second: "1h", 50 * time.Hour: "2d 2h",
	} {
		if got := duration(d); got != want {
			t.Errorf("%v reads %q, want %q", d, got, want)
		}
	}
}

func TestAChartsScaleIsRound(t *testing.T) {
	for n, want := range map[int64]int64{0: 2, 3: 4, 41: 60, 100: 100, 1_234_567: 1_400_000} {
		if got := roundUp(n); got != want {
			t.Errorf("the scale for %d ends at %d, want %d", n, got, want)
		}
	}
}
