package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	awsCron = regexp.MustCompile(`^cron\((.*)\)$`)
	awsRate = regexp.MustCompile(`^rate\((\d{1,6}) (minute|hour|day)s?\)$`)
	year    = regexp.MustCompile(`^\d{4}`)
	// weekdayNumber matches a number that is not a step.
	weekdayNumber = regexp.MustCompile(`(^|[,-])0?[1-7]\b`)
)

// foreignSigns match one field.
var foreignSigns = []struct {
	pattern *regexp.Regexp
	refusal string
}{
	{regexp.MustCompile(`(?i)(^|,)(\d+|L)W(,|$)`),
		"uses Quartz's W for the nearest weekday, which is not supported; tick on each day that it may be, and have the job check the date"},
	{regexp.MustCompile(`(?i)(^|,)(\d|SUN|MON|TUE|WED|THU|FRI|SAT)?L(-\d+)?(,|$)`),
		"uses Quartz's L for the last day, which is not supported; tick on each day that it may be, such as 28-31, and have the job check the date"},
	{regexp.MustCompile(`\w#\w`),
		"uses Quartz's # for one weekday of the month, which is not supported; tick on that weekday each week, and have the job check the date"},
	{regexp.MustCompile(`(^|,)H([(/,]|$)`),
		"uses Jenkins's H for a hashed time, which is not supported; put a number in place of H, and */15 in place of H/15"},
	{regexp.MustCompile(`^[^/]*~`),
		"uses cronie's ~ for a random time, which is not supported; choose one number of the range"},
}

// checkDialect refuses fields that belong to another scheduler, or that schedulers read in
// different ways. Its error completes a sentence that begins with the expression.
func checkDialect(fields []string) error {
	expression := strings.Join(fields, " ")
	if rate := awsRate.FindStringSubmatch(expression); rate != nil {
		return fmt.Errorf("is a rate of AWS; write %q", EveryPrefix+interval(rate[1], rate[2]))
	}
	inner := awsCron.FindStringSubmatch(expression)
	if inner != nil {
		fields = strings.Fields(inner[1])
	}
	switch {
	case expression == "@reboot":
		return errors.New("is crontab's word for the start of a machine, which a queue does not see; enqueue the job when your service starts")
	case len(fields) == 6 && (inner != nil || fields[2] == "?" || fields[4] == "?"): // These are its day and weekday.
		return fmt.Errorf("is in the dialect of AWS, with minutes first and a year last, and %w", withoutYear(fields))
	case len(fields) == 7 && (fields[6] == "*" || year.MatchString(fields[6])):
		return fmt.Errorf("is in the dialect of Quartz, with a year last, and %w", withoutYear(fields))
	case len(fields) == 6 && year.MatchString(fields[5]):
		return errYear
	case len(fields) > 5 && strings.IndexAny(fields[5], "/.~") == 0:
		return errors.New("ends in a command; give only the five fields of the time")
	}
	if err := checkSigns(fields); err != nil {
		return err
	}
	if _, err := parseFields(fields); err != nil {
		return nil //nolint:nilerr // It is malformed in any dialect, as the caller will say.
	}
	if len(fields) == 6 {
		return checkWeekdayNumbers(fields)
	}
	return checkDayRule(fields)
}

func interval(count, unit string) string {
	if unit == "day" {
		days, _ := strconv.Atoi(count) // It is a few digits.
		return strconv.Itoa(24*days) + "h"
	}
	return count + unit[:1]
}

func checkSigns(fields []string) error {
	for _, sign := range foreignSigns {
		if slices.ContainsFunc(fields, sign.pattern.MatchString) {
			return errors.New(sign.refusal)
		}
	}
	return nil
}

var errYear = errors.New("names a year, which is not supported; give the five fields of crontab, or enqueue a job with a run time")

// withoutYear says what to do about fields of AWS or Quartz that end in a year.
func withoutYear(fields []string) error {
	last := len(fields) - 1
	if fields[last] != "*" {
		return errYear
	}
	if err := checkSigns(fields); err != nil {
		return err
	}
	return fmt.Errorf("is not read here; write %q", fromQuartz(fields[:last]))
}

// fromQuartz translates fields that end in a weekday. AWS and Quartz count those from Sunday as 1.
func fromQuartz(fields []string) string {
	last := len(fields) - 1
	weekdays := weekdayNumber.ReplaceAllStringFunc(fields[last], func(match string) string {
		return strings.TrimRight(match, "01234567") + weekday.names[match[len(match)-1]-'1']
	})
	return strings.ReplaceAll(strings.Join(fields[:last], " ")+" "+weekdays, "?", "*")
}

// checkWeekdayNumbers refuses six fields that Quartz would also accept, and run a day earlier.
func checkWeekdayNumbers(fields []string) error {
	hasZero := strings.HasPrefix(fields[5], "0") || strings.Contains(fields[5], ",0")
	if fields[3] != "?" || hasZero || !weekdayNumber.MatchString(fields[5]) {
		return nil
	}
	return fmt.Errorf("is ambiguous: weekday 1 is Sunday in Quartz, and Monday in robfig/cron; write %q for the first, or %q for the second",
		fromQuartz(fields), strings.ReplaceAll(strings.Join(fields, " "), "?", "*"))
}

// checkDayRule refuses five fields for which crontab and robfig/cron combine the day and the
// weekday differently. To crontab, a field is a wildcard if it begins with a star, as */2 does.
func checkDayRule(fields []string) error {
	days, weekdays := fields[2], fields[4]
	eitherInCrontab := days[0] != '*' && weekdays[0] != '*'
	if strings.Contains(days+weekdays, "?") || eitherInCrontab == eitherDayWillDo(days, weekdays) {
		return nil
	}
	if eitherInCrontab {
		return errors.New("is ambiguous: crontab and robfig/cron differ over a * late in a list of days; give the * alone")
	}
	either := []string{fields[0], fields[1], strings.ReplaceAll(days, "*", "1-31"), fields[3], strings.ReplaceAll(weekdays, "*", "0-6")}
	return fmt.Errorf("is ambiguous: crontab ticks when both its day and its weekday match, and robfig/cron when either does; "+
		"for either, write %q, and for both, put * for one of them and have the job check the date", strings.Join(either, " "))
}
