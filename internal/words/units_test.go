package words

import (
	"testing"
	"time"
)

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", 1500: "2µs", 212400 * time.Microsecond: "212ms", 5240 * time.Millisecond: "5.2s",
		59990 * time.Millisecond: "1m", 90 * time.Second: "1m30s", time.Hour - 1: "1h", 36 * time.Hour: "1d12h", 7*day - time.Second: "7d",
		61 * time.Second: "1m1s", time.Hour + time.Second: "1h", 50 * time.Hour: "2d2h",
	} {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%v) = %q, want %q", d, got, want)
		}
	}
}
