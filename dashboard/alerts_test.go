package dashboard_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
)

// An alertCase plays a story in which the manual's alert of that name must be silent, and then fire.
type alertCase struct{ calm, trouble func(timedRig) }

var alertCases = map[string]alertCase{
	"a queue has stalled": {
		calm: func(r timedRig) {
			r.work("mail", succeed) // So its job will wait for a worker.
			r.enqueue("parent", "a", queue.Delay(6*time.Hour))
			r.enqueue("mail", "b", queue.After(1))
			r.clock.Advance(6 * time.Hour)
			r.work("parent", succeed)
		},
		trouble: func(r timedRig) { r.clock.Advance(6 * time.Minute) },
	},
	"jobs are dying": {
		calm: func(timedRig) {},
		trouble: func(r timedRig) {
			r.enqueue("mail", "a")
			r.work("mail", die("refused"))
			_, err := r.q.Prune(r.t.Context(), queue.PruneOptions{Dead: true})
			check(r.t, err)
		},
	},
	"workers are crashing": {
		calm: crashAndRestart, trouble: crashAndRestart,
	},
	"a schedule is held": {
		calm: func(r timedRig) {
			check(r.t, r.q.SetSchedule(r.t.Context(), queue.Schedule{Name: "sync", Cron: "@daily", Job: queue.Request{Task: "mail"}}))
		},
		trouble: func(r timedRig) { check(r.t, r.q.SetSchema(r.t.Context(), "mail", []byte(`false`))) },
	},
}

func crashAndRestart(r timedRig) {
	r.enqueue("mail", "a", queue.MaxAttempts(1))
	r.work("mail", func(context.Context, *anyJob) error { panic("boom") })
	r.q.Yield()() // The next call opens the file again.
}

// samples returns the value of each series of a scrape.
func (r *rig) samples() map[string]string {
	values := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^(rewindq_.*) (\S+)$`).FindAllStringSubmatch(r.scrape().Body.String(), -1) {
		values[match[1]] = match[2]
	}
	return values
}

func TestTheManualsAlertsFire(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil && os.Getenv("CI") == "" {
		t.Skip("promtool is not installed")
	}
	manual, err := os.ReadFile("../docs/operating.md")
	check(t, err)
	_, section, _ := strings.Cut(string(manual), "## Alerts")
	alerts := regexp.MustCompile("(?m)^\\| ([a-z ]+) \\| `([^`]+)` \\|").FindAllStringSubmatch(section, -1)
	if len(alerts) != len(alertCases) {
		t.Fatalf("the manual has %d alerts, and this test %d", len(alerts), len(alertCases))
	}
	for _, alert := range alerts {
		t.Run(alert[1], func(t *testing.T) {
			r, story := newTimedRig(t), alertCases[alert[1]]
			story.calm(r)
			before := r.samples()
			story.trouble(r)
			testRule(t, strings.ReplaceAll(alert[2], `\|`, "|"), before, r.samples())
		})
	}
}

// testRule has promtool check that an expression is silent after 20 scrapes of before, and fires after 5 of after.
func testRule(t *testing.T, expression string, before, after map[string]string) {
	var test strings.Builder
	test.WriteString("rule_files: [rules.yml]\ntests:\n- interval: 1m\n  input_series:\n")
	for series, value := range after {
		fmt.Fprintf(&test, "  - {series: %q, values: '%s %s'}\n", series,
			strings.Repeat(cmp.Or(before[series], "_")+" ", 20), strings.Repeat(value+" ", 5))
	}
	test.WriteString("  alert_rule_test:\n  - {eval_time: 19m, alertname: Trouble}\n  - {eval_time: 24m, alertname: Trouble, exp_alerts: [{}]}\n")
	rules := fmt.Sprintf("groups:\n- name: manual\n  rules:\n  - {alert: Trouble, expr: %q}\n", "count("+expression+")")

	promtool := exec.Command("promtool", "test", "rules", "test.yml")
	promtool.Dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(promtool.Dir, "rules.yml"), []byte(rules), 0o600))
	check(t, os.WriteFile(filepath.Join(promtool.Dir, "test.yml"), []byte(test.String()), 0o600))
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", expression, err, output)
	}
}

// A timedRig has a clock that stands still.
type timedRig struct {
	*rig
	clock *clockwork.FakeClock
}

func newTimedRig(t *testing.T) timedRig {
	clock := clockwork.NewFakeClock()
	q, err := queue.Open(t.TempDir()+"/rewindq.db", queue.WithLogger(nil), func(c *backend.Config) { c.Clock = clock })
	check(t, err)
	t.Cleanup(func() { check(t, q.Close()) })
	return timedRig{&rig{t: t, q: q}, clock}
}
