package projection

import (
	"bytes"

	"github.com/rewindq/rewindq/eventlog"
)

// A dead or cancelled job can be retried, and then needs its parents' results. So while
// it is kept, it pins its parents. The table's keys are a parent's id and then a child's.
const pinsTable eventlog.Table = "pins"

// pins holds the changes to that table since the last checkpoint, by parent and then child.
type pins map[int64]map[int64]bool

func pinsParents(s State) bool { return s == Dead || s == Cancelled }

func pinKey(parent, child int64) eventlog.Key {
	return append(eventlog.IntKey(parent), eventlog.IntKey(child)...)
}

func (p pins) set(child *Row, pinned bool) {
	for _, parent := range child.tied().parents {
		if p[parent] == nil {
			p[parent] = map[int64]bool{}
		}
		p[parent][child.ID] = pinned
	}
}

func (p pins) checkpoint(batch *eventlog.Batch) {
	for parent, children := range p {
		for child, pinned := range children {
			if pinned {
				batch.Put(pinsTable, pinKey(parent, child), new(number))
			} else {
				batch.Delete(pinsTable, pinKey(parent, child))
			}
		}
	}
}

// Pinned reports whether a dead or cancelled child needs a job, apart from the children that ignore names.
func (l *Live) Pinned(id int64, archive Archive, ignore map[int64]bool) bool {
	changes := l.pins[id]
	for child, pinned := range changes {
		if pinned && !ignore[child] {
			return true
		}
	}
	parent := eventlog.IntKey(id)
	for stored := range archive.Scan(pinsTable, parent, false) {
		rest, ofParent := bytes.CutPrefix(stored.Key, parent)
		if !ofParent {
			break
		}
		child := eventlog.Key(rest).Int()
		if _, changed := changes[child]; !changed && !ignore[child] {
			return true
		}
	}
	return false
}
