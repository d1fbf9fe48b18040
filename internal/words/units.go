// Package words holds the wording that the command, the dashboard and explanations share.
package words

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

// Duration rounds d to what a person wants to know, in a form that flags accept.
func Duration(d time.Duration) string {
	d = max(d, 0) // A clock can be set back.
	switch {
	case d < time.Millisecond:
		return d.Round(time.Microsecond).String()
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d.Round(time.Second/10) < time.Minute:
		return d.Round(time.Second / 10).String()
	case d.Round(time.Second) < time.Hour:
		return twoUnits(d, time.Minute, time.Second, "m", "s")
	case d.Round(time.Minute) < day:
		return twoUnits(d, time.Hour, time.Minute, "h", "m")
	}
	return twoUnits(d, day, time.Hour, "d", "h")
}

func twoUnits(d, large, small time.Duration, largeName, smallName string) string {
	d = d.Round(small)
	text := strconv.FormatInt(int64(d/large), 10) + largeName
	if rest := d % large / small; rest > 0 {
		text += strconv.FormatInt(int64(rest), 10) + smallName
	}
	return text
}

// Relative says how long before or after now t is.
func Relative(t, now time.Time) string {
	switch d := t.Sub(now).Round(time.Second); {
	case d > 0:
		return "in " + Duration(d)
	case d < 0:
		return Duration(d.Abs()) + " ago"
	}
	return "just now"
}

// Time writes t as a local time that flags accept.
func Time(t time.Time) string { return t.Local().Format(time.DateTime) }

// Moment writes t with its zone and its distance from now, or nothing if it is unset.
func Moment(t, now time.Time) string {
	if t.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s (%s)", t.Local().Format(time.DateTime+" MST"), Relative(t, now))
}

// Rate writes so many times in a span, in a form that flags accept.
func Rate(times int, per time.Duration) string {
	span := Duration(per)
	if slices.Contains([]string{"1s", "1m", "1h", "1d"}, span) {
		span = span[1:]
	}
	return fmt.Sprintf("%d/%s", times, span)
}

// Bytes writes a size, such as "1.5 MiB".
func Bytes[N int | int64](size N) string { return humanize.IBytes(uint64(size)) }

// Number writes n with its digits in groups, such as "1,200".
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Count writes a number of things, such as "1 job" or "1,200 jobs".
func Count[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Number(n) + " " + thing
}
