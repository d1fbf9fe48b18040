// Package calendar says when a schedule ticks.
//
// When clocks change, an expression that names hours ticks once for each time that
// it names: at the first if the time happens twice, and just after the gap if it is
// skipped. One that matches every hour follows real time.
package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Any process may come to own the queue, also one in a container without zones.

	cron "github.com/netresearch/go-cron"
)

// EveryPrefix begins an interval, as in "@every 90s".
const EveryPrefix = "@every "

// A Calendar is a cron expression in a time zone, or an interval.
type Calendar struct {
	every time.Duration
	// spec works in UTC on readings of the wall clock: the library's own handling
	// of a zone ticks twice in a repeated hour, or drops a skipped time.
	spec *cron.SpecSchedule
	zone *time.Location
}

const searchYears = 9 // Leap days can be eight years apart.

// Parse refuses an expression that is malformed, ambiguous or of another scheduler's
// dialect, one that never ticks, and an unknown zone.
func Parse(expression, zone string) (*Calendar, error) { return parseWith(parseCron, expression, zone) }

// ParseStored is [Parse] for a schedule that a queue holds. Release 0.1.0 stored whatever
// the library's parser accepts, so an expression that Parse refuses ticks as that reads it.
func ParseStored(expression, zone string) (*Calendar, error) {
	if c, err := Parse(expression, zone); err == nil {
		return c, nil
	}
	return parseWith(parseByLibrary, expression, zone)
}

func parseByLibrary(expression string) (*cron.SpecSchedule, error) {
	const options = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom
	parsed, err := cron.MustNewParser(options).WithMaxSearchYears(searchYears).Parse(expression)
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, cmp.Or(err, errors.New("the cron expression names no time"))
	}
	return spec, nil
}

// CutZone takes a leading CRON_TZ=ZONE or TZ=ZONE from an expression. The zone is empty if there is none.
func CutZone(expression string) (rest, zone string) {
	if !strings.HasPrefix(expression, "CRON_TZ=") && !strings.HasPrefix(expression, "TZ=") {
		return expression, ""
	}
	setting, rest, _ := strings.Cut(expression, " ")
	_, zone, _ = strings.Cut(setting, "=")
	return strings.TrimSpace(rest), strings.Trim(zone, `"'`)
}

func parseWith(parse func(string) (*cron.SpecSchedule, error), expression, zone string) (*Calendar, error) {
	expression, named := CutZone(expression)
	if named != "" && zone != "" && named != zone {
		return nil, fmt.Errorf("the schedule has two time zones, %q in its cron expression and %q beside it; give one", named, zone)
	}
	zone = cmp.Or(zone, named)
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" { // Local would differ from one owner to the next.
		return nil, fmt.Errorf("unknown time zone %q; use a name such as UTC or Europe/Berlin", zone)
	}
	if interval, found := strings.CutPrefix(expression, EveryPrefix); found {
		every, err := time.ParseDuration(interval)
		if err != nil || every < time.Second {
			return nil, fmt.Errorf("the interval %q is not a duration of a second or more, such as 90s or 1h30m", interval)
		}
		return &Calendar{every: every}, nil
	}
	spec, err := parse(expression)
	if err != nil {
		return nil, err
	}
	spec.Location = time.UTC
	if spec.Next(time.Unix(0, 0).UTC()).IsZero() {
		return nil, fmt.Errorf("the cron expression %q never fires: no date matches it", expression)
	}
	return &Calendar{spec: spec, zone: location}, nil
}

// Next returns the first tick after now, in UTC. An interval counts from last,
// which is not after now: its latest tick, or the time that it was set.
func (c *Calendar) Next(last, now time.Time) time.Time {
	if c.spec == nil {
		return now.Add(c.every - now.Sub(last)%c.every).UTC()
	}
	const allHours = 1<<24 - 1
	everyHour := c.spec.Hour&allHours == allHours
	at := now.In(c.zone)
	passed := wallClock(at)
	if start, _ := at.ZoneBounds(); !everyHour && !start.IsZero() {
		passed = later(passed, wallClock(start.Add(-1))) // The clock may have shown a later time before.
	}
	// Try each stretch in which the zone's offset stays the same.
	for {
		_, offset := at.Zone()
		_, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) { // Go ends a leap year's last stretch a day early.
			end = end.Add(24 * time.Hour)
		}
		if tick := c.spec.Next(passed).Add(-time.Duration(offset) * time.Second); end.IsZero() || tick.Before(end) {
			return later(tick, at).UTC()
		}
		at = end
		if everyHour {
			passed = wallClock(at).Add(-1)
		}
	}
}

// wallClock is what a clock in t's zone shows, as a time in UTC.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
