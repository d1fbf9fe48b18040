package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	cron "github.com/netresearch/go-cron"
)

var shorthands = map[string]string{
	"@yearly":   "0 0 1 1 *",
	"@annually": "0 0 1 1 *",
	"@monthly":  "0 0 1 * *",
	"@weekly":   "0 0 * * 0",
	"@daily":    "0 0 * * *",
	"@midnight": "0 0 * * *",
	"@hourly":   "0 * * * *",
}

// parseCron reads an expression as crontab and robfig/cron do. The library's own
// parser differs from both in its steps.
func parseCron(expression string) (*cron.SpecSchedule, error) {
	if long, found := shorthands[expression]; found {
		expression = long
	}
	fields := strings.Fields(expression)
	if err := checkDialect(fields); err != nil {
		return nil, fmt.Errorf("the cron expression %q %w", expression, err)
	}
	spec, err := parseFields(fields)
	if err != nil {
		return nil, fmt.Errorf("%q is not a cron expression such as \"30 2 * * MON\" or @daily: %w", expression, err)
	}
	return spec, nil
}

func parseFields(fields []string) (*cron.SpecSchedule, error) {
	if len(fields) == 5 {
		fields = append([]string{"0"}, fields...)
	}
	if len(fields) != 6 {
		return nil, errors.New("it needs five fields, or six with seconds first")
	}
	var bits [6]uint64
	for i, f := range []field{second, minute, hour, day, month, weekday} {
		var err error
		bits[i], err = f.parse(fields[i])
		if err != nil {
			return nil, err
		}
	}
	return &cron.SpecSchedule{
		Second: bits[0], Minute: bits[1], Hour: bits[2], Dom: bits[3], Month: bits[4], Dow: bits[5],
		DowOrDom:       eitherDayWillDo(fields[3], fields[5]),
		MaxSearchYears: searchYears,
	}, nil
}

// eitherDayWillDo is robfig/cron's rule: a date must match both fields only if one of them holds a wildcard.
func eitherDayWillDo(days, weekdays string) bool {
	return !slices.ContainsFunc(strings.Split(days+","+weekdays, ","), func(item string) bool {
		return slices.Contains([]string{"*", "?", "*/1", "?/1"}, item)
	})
}
