package checkpoint

import (
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// A dead or cancelled job can be retried, and then needs its parents' results. So while
// it is kept, it pins its parents. The table's keys are a parent's id and then a child's.
const pinsTable codec.Table = "pins"

// pins holds the changes to that table since the last checkpoint, by parent and then child.
type pins map[int64]map[int64]bool

func pinsParents(s projection.State) bool { return s == projection.Dead || s == projection.Cancelled }

func (p pins) set(child *index.Row, pinned bool) {
	for _, parent := range child.Parents() {
		if p[parent] == nil {
			p[parent] = map[int64]bool{}
		}
		p[parent][child.ID] = pinned
	}
}

func (p pins) checkpoint(batch *store.Batch) {
	for parent, children := range p {
		for child, pinned := range children {
			if pinned {
				batch.Put(pinsTable, pairKey(parent, child), new(number))
			} else {
				batch.Delete(pinsTable, pairKey(parent, child))
			}
		}
	}
}

// Pinned reports whether a dead or cancelled child needs a job, apart from the children that ignore names.
func (l *Live) Pinned(id int64, r archive.Reader, ignore map[int64]bool) bool {
	changes := l.pins[id]
	for child, pinned := range changes {
		if pinned && !ignore[child] {
			return true
		}
	}
	for child := range ofJob(r, pinsTable, id, 0, false) {
		if _, changed := changes[child]; !changed && !ignore[child] {
			return true
		}
	}
	return false
}
