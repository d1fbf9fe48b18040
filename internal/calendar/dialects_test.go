package calendar

import (
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// firstTicks lists the first ticks after the start of Friday, 1 March 2030, in UTC.
func firstTicks(c *Calendar, count int) string {
	at := time.Date(2030, 3, 1, 0, 0, 0, 0, time.UTC)
	var ticks []string
	for range count {
		at = c.Next(at, at)
		ticks = append(ticks, strings.TrimSuffix(at.Format("Mon Jan 2 15:04"), " 00:00"))
	}
	return strings.Join(ticks, ", ")
}

func TestFormsOfCrontabAndRobfigKeepTheirMeaning(t *testing.T) {
	for expression, want := range map[string]string{
		"*/60 * * * *":                  "Fri Mar 1 01:00, Fri Mar 1 02:00",
		"*/90 * * * *":                  "Fri Mar 1 01:00, Fri Mar 1 02:00",
		"0 */24 * * *":                  "Sat Mar 2, Sun Mar 3",
		"0 0 1 */12 *":                  "Wed Jan 1, Thu Jan 1",
		"5-10/30 * * * *":               "Fri Mar 1 00:05, Fri Mar 1 01:05",
		"50/15 * * * *":                 "Fri Mar 1 00:50, Fri Mar 1 01:50",
		"0 0 * * Mon/2":                 "Mon Mar 4, Wed Mar 6, Fri Mar 8, Mon Mar 11",
		"0 0 * * 5/1":                   "Sat Mar 2, Fri Mar 8",
		"0 0 * * 1-7/2":                 "Sun Mar 3, Mon Mar 4, Wed Mar 6",
		"0 0 * * */2":                   "Sat Mar 2, Sun Mar 3, Tue Mar 5",
		"0 0 * * */7":                   "Sun Mar 3, Sun Mar 10",
		"0 0 * * 6-7":                   "Sat Mar 2, Sun Mar 3, Sat Mar 9",
		"0 0 * * sat-sun":               "Sat Mar 2, Sun Mar 3, Sat Mar 9",
		"0 0 * * FRI-TUE/2":             "Sun Mar 3, Tue Mar 5, Fri Mar 8",
		"0 23-1 * * *":                  "Fri Mar 1 01:00, Fri Mar 1 23:00, Sat Mar 2",
		"0 0 1 jul,Jan-FEB *":           "Mon Jul 1, Wed Jan 1, Sat Feb 1",
		"0 0 */10 * *":                  "Mon Mar 11, Thu Mar 21, Sun Mar 31, Mon Apr 1",
		"0 0 1-31/10 * WED":             "Wed Mar 6, Mon Mar 11, Wed Mar 13",
		"0 0 0 */10 * WED":              "Wed Mar 6, Mon Mar 11, Wed Mar 13", // Crontab has no six fields to disagree about.
		"0 0 */1 * WED":                 "Wed Mar 6, Wed Mar 13",
		"0 0 1-31 * WED":                "Sat Mar 2, Sun Mar 3",
		"0 0 ? * 3":                     "Wed Mar 6, Wed Mar 13",
		"0 0 12 * * ?":                  "Fri Mar 1 12:00, Sat Mar 2 12:00",
		"0 0 12 ? * THU":                "Thu Mar 7 12:00",
		"0 0 12 ? * 0,6":                "Sat Mar 2 12:00, Sun Mar 3 12:00",
		"00\t09  * * *":                 "Fri Mar 1 09:00",
		"@midnight":                     "Sat Mar 2, Sun Mar 3",
		"@weekly":                       "Sun Mar 3, Sun Mar 10",
		"@monthly":                      "Mon Apr 1, Wed May 1",
		"@annually":                     "Wed Jan 1, Thu Jan 1",
		"CRON_TZ=Asia/Tokyo 0 10 * * *": "Fri Mar 1 01:00",
		"TZ=Asia/Tokyo @daily":          "Fri Mar 1 15:00",
		"TZ=Asia/Tokyo @every 5m":       "Fri Mar 1 00:05",
	} {
		if c, err := Parse(expression, ""); err != nil {
			t.Error(err)
		} else {
			expect.Equal(t, expression, firstTicks(c, strings.Count(want, ",")+1), want)
		}
	}
}

func TestOtherDialectsAreRefusedByName(t *testing.T) {
	for expression, parts := range map[string][]string{
		"0 12 * * ? *":             {"AWS", `write "0 12 * * *"`},
		"0/15 * ? * 2-6 *":         {"AWS", `write "0/15 * * * MON-FRI"`},
		"0 8 ? * 1/2,7 *":          {"AWS", `write "0 8 * * SUN/2,SAT"`},
		"cron(0 8 1 * ? *)":        {"AWS", `write "0 8 1 * *"`},
		"0 12 * * ? 2031":          {"AWS", "year"},
		"0 18 L * ? *":             {"AWS", "last"},
		"rate(5 minutes)":          {"AWS", `write "@every 5m"`},
		"rate(2 days)":             {"AWS", `write "@every 48h"`},
		"0 0 12 ? * 2 *":           {"Quartz", `write "0 0 12 * * MON"`},
		"0 0 12 * * ? 2031":        {"Quartz", "year"},
		"0 0 12 ? * 2-6":           {"Quartz", `"0 0 12 * * MON-FRI"`, `"0 0 12 * * 2-6"`},
		"0 12 * * * 2031":          {"year"},
		"0 0 L * *":                {"Quartz", "L"},
		"0 0 l-2 * *":              {"Quartz", "L"},
		"0 0 * * FRIL":             {"Quartz", "L"},
		"0 0 15W * *":              {"Quartz", "W"},
		"0 0 12 ? * 6#3":           {"Quartz", "#"},
		"H/15 * * * *":             {"Jenkins"},
		"0 H(0-7) * * *":           {"Jenkins"},
		"0~30 * * * *":             {"cronie", "random"},
		"@reboot":                  {"crontab", "enqueue"},
		"0 0 */2 * MON":            {"crontab", "robfig/cron", `write "0 0 1-31/2 * MON"`},
		"0 0 1-7 * */7":            {"crontab", "robfig/cron", `write "0 0 1-7 * 0-6/7"`},
		"0 0 1,* * MON":            {"crontab", "robfig/cron"},
		"0 0 * * * /usr/bin/clean": {"command"},
	} {
		_, err := Parse(expression, "")
		if err == nil {
			t.Errorf("%q is accepted", expression)
			continue
		}
		expect.Contains(t, strings.Replace(err.Error(), expression, "", 1), parts...)
		if _, advice, found := strings.Cut(err.Error(), `write "`); found {
			advice, _, _ = strings.Cut(advice, `"`)
			parse(t, advice, "")
		}
	}
}

func TestAZoneMayBeNamedTwiceOnlyAlike(t *testing.T) {
	parse(t, "CRON_TZ=Asia/Tokyo @daily", "Asia/Tokyo")
	if _, err := Parse("CRON_TZ=Asia/Tokyo @daily", "UTC"); err == nil || !strings.Contains(err.Error(), "two time zones") {
		t.Errorf("got %v", err)
	}
}

func TestAStoredExpressionThatIsNowRefusedTicksAsItDid(t *testing.T) {
	for expression, want := range map[string]string{
		"0 12 * * ? *":   "Fri Mar 1 00:12, Fri Mar 1 01:12",
		"0 0 12 ? * 2":   "Tue Mar 5 12:00, Tue Mar 12 12:00",
		"0 0 */10 * WED": "Wed Mar 6, Mon Mar 11",
		"1,,2 * * * *":   "Fri Mar 1 00:01, Fri Mar 1 00:02",
	} {
		c, err := ParseStored(expression, "UTC")
		expect.OK(t, err)
		expect.Equal(t, expression, firstTicks(c, 2), want)
	}
}
