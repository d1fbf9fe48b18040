package calendar

import (
	"slices"
	"strings"
	"testing"
	"time"
)

const layout = "2006-01-02 15:04"

func utc(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(layout, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func parse(t *testing.T, expression, zone string) *Calendar {
	t.Helper()
	c, err := Parse(expression, zone)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTicks(t *testing.T) {
	for _, test := range []struct {
		name, cron, zone string
		times            []string // in UTC: a start, then the ticks after it
	}{
		{"a skipped time", "30 2 * * *", "America/New_York", []string{"2030-03-09 07:30", "2030-03-10 07:00", "2030-03-11 06:30"}},
		{"several skipped times", "*/20 2,3 * * *", "America/New_York", []string{"2030-03-10 06:00", "2030-03-10 07:00", "2030-03-10 07:20"}},
		{"a repeated time", "0 2 * * *", "Europe/Berlin", []string{"2030-10-26 00:00", "2030-10-27 00:00", "2030-10-28 01:00"}},
		{"a start in the repeat", "30 2 * * *", "Europe/Berlin", []string{"2030-10-27 01:10", "2030-10-28 01:30"}},
		{"hourly in a repeat", "@hourly", "Europe/Berlin", []string{"2030-10-26 23:00", "2030-10-27 00:00", "2030-10-27 01:00", "2030-10-27 02:00"}},
		{"half an hour skipped", "15 2 * * *", "Australia/Lord_Howe", []string{"2030-10-04 15:45", "2030-10-05 15:30", "2030-10-06 15:15"}},
		{"half an hour repeated", "45 1 * * *", "Australia/Lord_Howe", []string{"2030-04-05 14:45", "2030-04-06 14:45", "2030-04-07 15:15"}},
		{"a skipped day", "0 12 * * *", "Pacific/Apia", []string{"2011-12-29 22:00", "2011-12-30 10:00", "2011-12-30 22:00"}},
		{"the end of a late leap year", "0 12 * * *", "Europe/Berlin", []string{"2040-12-30 11:00", "2040-12-31 11:00", "2041-01-01 11:00"}},
		{"leap days eight years apart", "0 0 29 2 *", "America/New_York", []string{"2096-02-29 05:00", "2104-02-29 05:00"}},
		{"a date or a weekday", "0 0 13 * FRI", "", []string{"2030-03-04 00:00", "2030-03-08 00:00", "2030-03-13 00:00", "2030-03-15 00:00"}},
		{"Sunday as 7", "0 0 * * 7", "UTC", []string{"2030-03-04 00:00", "2030-03-10 00:00"}},
		{"seconds first", "0 5 9 * * *", "Asia/Kathmandu", []string{"2030-03-04 00:00", "2030-03-04 03:20"}},
		{"an interval in real time", "@every 24h", "Europe/Berlin", []string{"2030-10-26 12:07", "2030-10-27 12:07"}},
	} {
		c := parse(t, test.cron, test.zone)
		for i, want := range test.times[1:] {
			last := utc(t, test.times[i])
			if got := c.Next(last, last); got != utc(t, want) {
				t.Errorf("%s: after %s came %s, want %s", test.name, last, got, want)
			}
		}
	}
}

func TestAnIntervalKeepsItsPhaseAfterDowntime(t *testing.T) {
	got := parse(t, "@every 1h", "").Next(utc(t, "2030-01-01 00:07"), utc(t, "2030-01-04 09:30"))
	if want := utc(t, "2030-01-04 10:07"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for why, expressions := range map[string][]string{
		"never fires":       {"0 0 30 2 *", "0 0 31 4,6 *"},
		"not a cron":        {"", "* * * *", "60 * * * *", "*/0 * * * *", "0 0 * * FUN", "@sometimes", "@every", "TZ=UTC", "0 24-5 * * *", "1,,2 * * * *"},
		"unknown time zone": {"TZ=Local @daily", "CRON_TZ=Mars/Olympus 0 9 * * *"},
		"a second or more":  {"@every 999ms", "@every -1h", "@every soon"},
	} {
		for _, expression := range expressions {
			if _, err := Parse(expression, ""); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%q: got %v, want %q", expression, err, why)
			}
		}
	}
	for _, zone := range []string{"Local", "Mars/Olympus", "Europe", "+02:00"} {
		if _, err := Parse("@daily", zone); err == nil || !strings.Contains(err.Error(), "unknown time zone") {
			t.Errorf("%q: got %v", zone, err)
		}
	}
}

// A rule is an expression, with its meaning written out apart from the parser.
type rule struct {
	cron      string
	everyHour bool
	matches   func(hour, minute int) bool
}

// watchClock finds a rule's ticks by looking at a zone's wall clock once a minute.
func (r rule) watchClock(zone *time.Location, from, to time.Time) (ticks []time.Time) {
	read := func(at time.Time) time.Time {
		reading, _ := time.Parse(layout, at.In(zone).Format(layout))
		return reading
	}
	seen := read(from)
	for at := from; at.Before(to); {
		at = at.Add(time.Minute)
		reading, due := read(at), false
		if r.everyHour {
			seen = reading.Add(-time.Minute)
		}
		for seen.Before(reading) {
			seen = seen.Add(time.Minute)
			due = due || r.matches(seen.Hour(), seen.Minute())
		}
		if due {
			ticks = append(ticks, at)
		}
	}
	return ticks
}

func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	rules := []rule{
		{"* * * * *", true, func(_, _ int) bool { return true }},
		{"10 * * * *", true, func(_, m int) bool { return m == 10 }},
		{"0 0 * * *", false, func(h, m int) bool { return h == 0 && m == 0 }},
		{"30 23 * * *", false, func(h, m int) bool { return h == 23 && m == 30 }},
		{"*/15 1-3 * * *", false, func(h, m int) bool { return h >= 1 && h <= 3 && m%15 == 0 }},
		{"0 */2 * * *", false, func(h, m int) bool { return h%2 == 0 && m == 0 }},
	}
	for zone, days := range map[string][]string{
		"America/New_York":    {"2030-03-10", "2030-11-03", "2040-12-31"},
		"Europe/Berlin":       {"2030-03-31", "2030-10-27", "2040-10-28", "2044-12-31"},
		"Australia/Lord_Howe": {"2030-04-07", "2030-10-06", "2040-12-31"},
		"America/Sao_Paulo":   {"2018-02-18", "2018-11-04"}, // It changed at midnight.
		"Pacific/Apia":        {"2011-12-30"},
	} {
		for _, day := range days {
			middle := utc(t, day+" 00:00")
			from, to := middle.Add(-36*time.Hour), middle.Add(36*time.Hour)
			for _, r := range rules {
				c := parse(t, r.cron, zone)
				ticks := r.watchClock(c.zone, from, to)
				for now := from; now.Before(ticks[len(ticks)-1]); now = now.Add(150 * time.Second) {
					next, _ := slices.BinarySearchFunc(ticks, now.Add(1), time.Time.Compare)
					if got := c.Next(from, now); got != ticks[next] {
						t.Errorf("%q in %s: after %s came %s, want %s", r.cron, zone, now, got, ticks[next])
						break
					}
				}
			}
		}
	}
}
