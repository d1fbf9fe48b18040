package settings

import (
	"strings"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// A Subject is one setting: what sort it is, a space, and the name of its queue, schedule or task.
// An event on a subject replaces all earlier ones.
type Subject string

// The sorts of subjects.
const (
	ofRetention = "retention"
	ofPause     = "pause"
	ofResume    = "resume" // the end of the last pause, which still counts during the next
	ofLimit     = "limit"
	ofKeyLimit  = "key-limit"
	ofSchedule  = "schedule"
	ofSchema    = "schema"
)

func subject(sort, name string) Subject { return Subject(sort + " " + name) }

// SubjectsOf returns what an event sets, which is nothing unless [IsSetting] holds.
func SubjectsOf(e *eventlog.Event) []Subject {
	switch e.Kind {
	case eventlog.RetentionSet:
		return []Subject{subject(ofRetention, "")}
	case eventlog.Paused:
		return []Subject{subject(ofPause, e.Queue)}
	case eventlog.Resumed:
		return []Subject{subject(ofPause, e.Queue), subject(ofResume, e.Queue)}
	case eventlog.LimitSet:
		if e.PerKey {
			return []Subject{subject(ofKeyLimit, e.Queue)}
		}
		return []Subject{subject(ofLimit, e.Queue)}
	case eventlog.ScheduleSet, eventlog.ScheduleRemoved:
		return []Subject{subject(ofSchedule, e.Schedule)}
	case eventlog.SchemaSet:
		return []Subject{subject(ofSchema, e.Task)}
	}
	return nil
}

// Unsets reports whether an event leaves its subject as if it had never been set.
func Unsets(e *eventlog.Event) bool {
	return e.Kind == eventlog.Resumed || e.Kind == eventlog.ScheduleRemoved ||
		e.Kind == eventlog.LimitSet && e.Limit == eventlog.Limit{} || e.Kind == eventlog.SchemaSet && len(e.Schema) == 0
}

// Fold forgets the subjects whose latest events a pruned event deletes. They are mostly unset
// already, but a copy that was away may have missed that. It returns the queues that they were of.
func (s *Settings) Fold(pruned *eventlog.Event) (queues []string) {
	for subject, seq := range s.Sources {
		if seq >= pruned.Folded || pruned.Kept.Has(seq) {
			continue
		}
		delete(s.Sources, subject)
		switch sort, name, _ := strings.Cut(string(subject), " "); sort {
		case ofRetention:
			s.Retention = projection.Retention{}
		case ofSchedule:
			s.removeSchedule(name)
		case ofSchema:
			s.setSchema(name, nil)
		default:
			s.setQueue(name, s.Queues[name].without(sort))
			queues = append(queues, name)
		}
	}
	return queues
}

func (q Queue) without(sort string) Queue {
	switch sort {
	case ofPause:
		q.Paused = false
	case ofResume:
		q.ResumedAt = 0
	case ofLimit:
		q.Limit = eventlog.Limit{}
	case ofKeyLimit:
		q.PerKey = eventlog.Limit{}
	}
	return q
}
