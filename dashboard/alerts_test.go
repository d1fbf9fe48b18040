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

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// An alertCase plays a story in which the manual's alert of that name must be silent, and then fire.
type alertCase struct{ calm, trouble func(*rig) }

var alertCases = map[string]alertCase{
	"a queue has stalled": {
		calm: func(r *rig) {
			r.work("mail", succeed) // So its job will wait for a worker.
			r.MustEnqueue("parent", "a", queue.Delay(6*time.Hour))
			r.MustEnqueue("mail", "b", queue.After(1))
			r.Clock.Advance(6 * time.Hour)
			r.work("parent", succeed)
		},
		trouble: func(r *rig) { r.Clock.Advance(6 * time.Minute) },
	},
	"jobs are dying": {
		calm: func(*rig) {},
		trouble: func(r *rig) {
			r.MustEnqueue("mail", "a")
			r.work("mail", die("refused"))
			_, err := r.Prune(r.T.Context(), queue.PruneOptions{Dead: true})
			expect.OK(r.T, err)
		},
	},
	"workers are crashing": {
		calm: crashAndRestart, trouble: crashAndRestart,
	},
	"a schedule is held": {
		calm: func(r *rig) {
			expect.OK(r.T, r.SetSchedule(r.T.Context(), queue.Schedule{Name: "sync", Cron: "@daily", Job: queue.Request{Task: "mail"}}))
		},
		trouble: func(r *rig) { expect.OK(r.T, r.SetSchema(r.T.Context(), "mail", []byte(`false`))) },
	},
}

func crashAndRestart(r *rig) {
	r.MustEnqueue("mail", "a", queue.MaxAttempts(1))
	r.work("mail", func(context.Context, *testqueue.Job) error { panic("boom") })
	r.Yield()() // The next call opens the file again.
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
	expect.OK(t, err)
	_, section, _ := strings.Cut(string(manual), "## Alerts")
	alerts := regexp.MustCompile("(?m)^\\| ([a-z ]+) \\| `([^`]+)` \\|").FindAllStringSubmatch(section, -1)
	if len(alerts) != len(alertCases) {
		t.Fatalf("the manual has %d alerts, and this test %d", len(alerts), len(alertCases))
	}
	for _, alert := range alerts {
		t.Run(alert[1], func(t *testing.T) {
			r, story := &rig{Rig: testqueue.New(t)}, alertCases[alert[1]]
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
	expect.OK(t, os.WriteFile(filepath.Join(promtool.Dir, "rules.yml"), []byte(rules), 0o600))
	expect.OK(t, os.WriteFile(filepath.Join(promtool.Dir, "test.yml"), []byte(test.String()), 0o600))
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", expression, err, output)
	}
}
