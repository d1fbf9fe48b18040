package parse

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
)

func refuses[T any](t *testing.T, read func(string) (T, error), texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got, err := read(text); err == nil {
			t.Errorf("%q was read as %v, want an error", text, got)
		}
	}
}

func TestRate(t *testing.T) {
	for text, want := range map[string]Frequency{
		"10/s": {10, time.Second}, "100/m": {100, time.Minute}, "5/10s": {5, 10 * time.Second}, "1/d": {1, 24 * time.Hour},
	} {
		if got, err := Rate(text); got != want || err != nil {
			t.Errorf("Rate(%q) is %v, %v; want %v", text, got, err, want)
		}
	}
	refuses(t, Rate, "", "10", "10/", "/s", "0/s", "-1/s", "1.5/s", "1/0", "1/-1s", "1/400d", "1/s/s")
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "90s": 90 * time.Second, "1h30m": 90 * time.Minute, "250ms": 250 * time.Millisecond,
		"7d": 168 * time.Hour, "1.5d": 36 * time.Hour, ".5d": 12 * time.Hour, "1d12h": 36 * time.Hour,
	} {
		if got, err := Duration(text); got != want || err != nil {
			t.Errorf("%q is %v, error %v; want %v", text, got, err, want)
		}
	}
	refuses(t, Duration, "", "5", "d", "-1s", "1d-1h", "1w", "1 h", "109500d", "106751d24h", "9999999999h")
}

func TestTime(t *testing.T) {
	zone := time.FixedZone("east", 2*60*60)
	clock := Clock(time.Date(2027, 1, 2, 14, 0, 0, 0, zone))
	for text, want := range map[string]string{
		"now":                         "2027-01-02T12:00:00Z",
		"10m ago":                     "2027-01-02T11:50:00Z",
		"in 1d":                       "2027-01-03T12:00:00Z",
		"2027-01-02T15:04:05Z":        "2027-01-02T15:04:05Z",
		"2027-01-02 15:04:05.5-01:00": "2027-01-02T16:04:05.5Z",
		"2027-01-02 15:04":            "2027-01-02T13:04:00Z",
		"2027-01-02 15:04:05.123":     "2027-01-02T13:04:05.123Z",
		"2027-01-02":                  "2027-01-01T22:00:00Z",
	} {
		if got, err := clock.Time(text); got.UTC().Format(time.RFC3339Nano) != want || err != nil {
			t.Errorf("%q is %v, error %v; want %s", text, got, err, want)
		}
	}
	refuses(t, clock.Time, "", "10m", "10 ago", "01/02/2027", "2027-02-30", "15:04", "0001-01-01T00:00:00Z")

	if got, err := clock.Since("2h"); got.In(zone).Hour() != 12 || err != nil {
		t.Errorf("since 2h is %v, error %v; want noon", got, err)
	}
	for text, want := range map[string]queue.Point{"0": {}, "2027": {Seq: 2027}, "now": {Time: time.Time(clock)}} {
		if got, err := clock.Point(text); got != want || err != nil {
			t.Errorf("%q is the point %v, error %v; want %v", text, got, err, want)
		}
	}
	refuses(t, clock.Point, "-1", "1.5", "soon")
}

func TestATimeThatTheClocksSkipIsRefused(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	clock := Clock(time.Date(2027, 1, 2, 0, 0, 0, 0, zone))
	refuses(t, clock.Time, "2027-03-14 02:30")
	for _, text := range []string{"2027-03-14 03:30", "2027-03-14T02:30-05:00"} {
		if got, err := clock.Time(text); got.UTC().Format(time.TimeOnly) != "07:30:00" || err != nil {
			t.Errorf("%q is %v, error %v; want 07:30 UTC", text, got, err)
		}
	}
}

func TestNumbersAreDecimal(t *testing.T) {
	if got, err := Int("010"); got != 10 || err != nil {
		t.Errorf("010 is %d, error %v; want 10", got, err)
	}
	refuses(t, ID, "", "0", "-1", "0x10", "1e3", "9223372036854775808")
}

func TestBackoff(t *testing.T) {
	for _, text := range []string{"0", "5s", "2h", "5s,10m", "5s, 5s"} {
		option, err := Backoff(text)
		if err == nil {
			err = queue.Request{Task: "t", Options: []queue.Option{option}}.Check()
		}
		if err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
	refuses(t, Backoff, "", "5s,", "1s,2s,3s")
}
