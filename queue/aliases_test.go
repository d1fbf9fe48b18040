package queue_test

import (
	"os/exec"
	"reflect"
	"regexp"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// go doc shows nothing of an alias but its comment.
func TestTheCommentOfAnAliasNamesEveryField(t *testing.T) {
	page, err := exec.CommandContext(t.Context(), "go", "doc", "-all").Output()
	expect.OK(t, err)
	structs := map[string]any{
		"Activity": queue.Activity{}, "BulkResult": queue.BulkResult{}, "Counts": queue.Counts{},
		"EntryError": queue.EntryError{}, "ErrorGroup": queue.ErrorGroup{}, "Explanation": queue.Explanation{},
		"Filter": queue.Filter{}, "Finding": queue.Finding{}, "Histogram": queue.Histogram{}, "Info": queue.Info{},
		"Job": queue.Job{}, "Losses": queue.Losses{}, "Measurements": queue.Measurements{}, "Point": queue.Point{},
		"QueueSettings": queue.QueueSettings{}, "RunningJob": queue.RunningJob{}, "ScheduleStatus": queue.ScheduleStatus{},
		"Settings": queue.Settings{}, "StoredLimit": queue.StoredLimit{}, "WorkerStatus": queue.WorkerStatus{},
	}
	for name, value := range structs {
		comment := regexp.MustCompile(`(?m)^type ` + name + ` = .*\n(    .*\n)+`).Find(page)
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if field.IsExported() && !field.Anonymous && !regexp.MustCompile(`\b`+field.Name+`\b`).Match(comment) {
				t.Errorf("the comment of %s leaves out %s", name, field.Name)
			}
		}
	}
}
