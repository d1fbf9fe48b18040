package parse

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"0", "90s", "1.5d12h", "106751d23h47m16s", "106752d", "-1s", ".5ms", "1d0", "10/s", "5/1d2h"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := Duration(text); err == nil {
			again, err := Duration(d.String())
			if d < 0 || again != d || err != nil {
				t.Fatalf("%q is %s, which reads as %s, %v", text, d, again, err)
			}
			if plain, err := time.ParseDuration(text); !strings.Contains(text, "d") && (plain != d || err != nil) {
				t.Fatalf("%q is %s, but to package time %s, %v", text, d, plain, err)
			}
		}
		if rate, err := Rate(text); err == nil {
			again, err := Rate(fmt.Sprint(rate.Times, "/", rate.Per))
			if rate.Times < 1 || rate.Per <= 0 || again != rate || err != nil {
				t.Fatalf("%q is %v, which reads as %v, %v", text, rate, again, err)
			}
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"now", "10m ago", "in 7d", "2027-01-02", "2027-03-14 02:30", "2027-11-07 01:30", "2027-01-02t15:04:05.5+05:30"} {
		f.Add(seed)
	}
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		f.Fatal(err)
	}
	now := time.Date(2027, time.January, 2, 15, 4, 5, 0, zone)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Clock(now).Time(text)
		if err != nil {
			return
		}
		switch relative := text == "now" || strings.HasPrefix(text, "in ") || strings.HasSuffix(text, " ago"); {
		case got.IsZero(), strings.HasPrefix(text, "in ") && got.Before(now), strings.HasSuffix(text, " ago") && got.After(now):
			t.Fatalf("%q is %s", text, got)
		case !relative && !strings.HasPrefix(text, got.Format(time.DateOnly)):
			t.Fatalf("%q has moved to another day: %s", text, got)
		}
		if utc := got.UTC(); utc.Year() > 0 && utc.Year() < 10_000 {
			if again, err := Clock(now).Time(utc.Format(time.RFC3339Nano)); !again.Equal(got) {
				t.Fatalf("%q is %s, which reads as %s, %v", text, utc, again, err)
			}
		}
	})
}
