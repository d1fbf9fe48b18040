package calendar_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/calendar"
)

func FuzzACalendarAlwaysHasANextTick(f *testing.F) {
	zones := []string{"UTC", "America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca"}
	for i, seed := range []string{"30 2 * * MON", "*/7 1-3 29 FEB ?", "@daily", "@every 90s", "0 0 30 2 *", "5 4 3 2,8 1 SUN-SAT/2", "TZ=UTC", "0 22-2 * * 7"} {
		f.Add(seed, uint8(i), uint32(1_800_000_000))
	}
	f.Fuzz(func(t *testing.T, expression string, zone uint8, seconds uint32) {
		c, err := calendar.Parse(expression, zones[int(zone)%len(zones)])
		if err != nil {
			return
		}
		now := time.Unix(int64(seconds), 0)
		tick := c.Next(now, now)
		if !tick.After(now) {
			t.Fatalf("the tick after %s is %s", now, tick)
		}
		for _, between := range []time.Time{now.Add(tick.Sub(now) / 2), tick.Add(-1)} {
			if again := c.Next(now, between); !again.Equal(tick) {
				t.Fatalf("the tick after %s is %s, but after %s it is %s", now, tick, between, again)
			}
		}
	})
}
